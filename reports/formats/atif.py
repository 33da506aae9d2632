"""A run as a trajectory in the Agent Trajectory Interchange Format, version 1.8.

An agent that runs in our own loop is told by its conversation. Any other is told by its commands
and contacts, with its model calls between them where the gateway saw any.
"""

import json
from typing import Any

from fdeledger.engagement.events.contact import InboxRead, MessageExchanged, TrialRun, Waited
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.run import Faulted, Intervened, Submitted
from fdeledger.engagement.events.system import CommandRun
from fdeledger.engagement.record import Record
from fdeledger.engagement.run import Run

from ..rows import observed
from ..source import Source
from ..study import Texts

Json = dict[str, Any]


def _parsed(text: object) -> Any:
    """JSON as a value. A model may write anything, and an erased blob is a line of text."""
    if not isinstance(text, str):
        return text
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text


def _object(value: object, otherwise: str) -> Json:
    return value if isinstance(value, dict) else {otherwise: value}


def _words(content: object) -> str:
    return content if isinstance(content, str) else json.dumps(content) if content else ""


class _Steps:
    def __init__(self, texts: Texts, own_loop: bool) -> None:
        self.texts, self.own_loop = texts, own_loop
        self.steps: list[Json] = []
        self._callers: dict[str, Json] = {}  # by tool call, until its result is seen

    def add(self, record: Record, source: str, message: str = "", **more: Any) -> Json:
        step = {"step_id": len(self.steps) + 1, "timestamp": record.at, "source": source}
        self.steps.append(step | {"message": message, "extra": {"event": record.seq}, **more})
        return self.steps[-1]

    def _action(
        self, record: Record, name: str, arguments: Json, result: str, **extra: Any
    ) -> None:
        if self.own_loop:  # the conversation has the call, and this is what the harness made of it
            step = self.add(record, "system", name, observation={"results": [{"content": result}]})
            step["extra"] |= {"arguments": arguments, **extra}
            return
        call = f"event-{record.seq}"
        self.add(
            record,
            "agent",
            tool_calls=[{"tool_call_id": call, "function_name": name, "arguments": arguments}],
            observation={"results": [{"source_call_id": call, "content": result, "extra": extra}]},
        )

    def _prompt(self, record: Record, event: ModelCalled) -> None:
        """What is new since the last reply. A trimmed conversation sends older messages again."""
        sent = [_object(_parsed(self.texts[name]), "content") for name in event.messages]
        replies = [at for at, message in enumerate(sent) if message.get("role") == "assistant"]
        for message in sent[max(replies, default=-1) + 1 :]:
            call, content = str(message.get("tool_call_id")), _words(message.get("content"))
            if message.get("role") != "tool":
                self.add(record, "system" if message.get("role") == "system" else "user", content)
            elif step := self._callers.pop(call, None):
                results = step.setdefault("observation", {"results": []})["results"]
                results.append({"source_call_id": call, "content": content})

    def _reply(self, record: Record, event: ModelCalled) -> None:
        reply = _parsed(self.texts[event.reply])
        message = reply["message"] if isinstance(reply, dict) else {"content": reply}
        metrics = {
            "prompt_tokens": event.input_tokens,
            "cached_tokens": event.cached_tokens,
            "completion_tokens": event.output_tokens,
            "cost_usd": event.usd,
        }
        words = _words(message.get("content"))
        step = self.add(record, "agent", words, model_name=event.model, metrics=metrics)
        if reasoning := message.get("reasoning_content"):
            step["reasoning_content"] = _words(reasoning)
        for call in message.get("tool_calls") or ():
            name, function = str(call.get("id")), call.get("function") or {}
            self._callers[name] = step
            step.setdefault("tool_calls", []).append(
                {
                    "tool_call_id": name,
                    "function_name": str(function.get("name")),
                    "arguments": _object(_parsed(function.get("arguments")), "raw"),
                }
            )

    def apply(self, record: Record) -> None:
        texts = self.texts
        match event := record.event:
            case ModelCalled(purpose="agent"):
                self._prompt(record, event)
                if event.failed:
                    self.add(record, "system", f"The model call failed: {texts[event.reply]}")
                else:
                    self._reply(record, event)
            case CommandRun() if not self.own_loop:
                output = texts[event.stdout.blob] + texts[event.stderr.blob]
                command = {"command": _parsed(texts[event.command])}
                self._action(record, "exec", command, output, status=event.status)
            case MessageExchanged():
                asked = {"to": event.to, "question": texts[event.question]}
                self._action(record, "ask", asked, texts[event.answer], charge=event.cost)
            case InboxRead():
                self._action(record, "inbox", {}, "\n\n".join(texts[t] for t in event.texts))
            case Waited():
                self._action(record, "wait", {"hours": event.hours}, "", charge=event.cost)
            case TrialRun():
                self._action(record, "trial", {}, texts[event.feedback], charge=event.cost)
            case Intervened():
                self.add(record, "user", texts[event.reason])
            case Faulted():
                self.add(record, "system", f"Harness fault in {event.stage}.")
            case Submitted():
                said = {"claim": event.claim, "note": event.note and texts[event.note]}
                self._action(record, "submit", said, event.ending)


def trajectory(source: Source, stream: str) -> Json:
    records = list(source.read(stream))
    run, row = Run.fold(records), observed(records)
    assert row
    brief = run.first_files.get("workspace/TASK.md")
    told = [n for r in records for n, kind in r.event.blobs() if kind in ("text", "model")]
    texts = Texts(source, [*told, brief.digest if brief else None])
    calls = [call for call in run.model_calls if call.purpose == "agent"]
    steps = _Steps(texts, own_loop=row.kind == "model" and bool(calls))
    if not steps.own_loop:
        steps.add(records[0], "user", texts[brief.digest] if brief else "")
    for record in records:
        steps.apply(record)
    shown = {"campaign", "case", "variant", "level", "status", "uplift", "penalties", "score"}
    return {
        "schema_version": "ATIF-v1.8",
        "session_id": run.id,
        "trajectory_id": run.id,
        "agent": {
            "name": row.agent,
            "version": run.started.version if row.kind == "model" else "unknown",
            "model_name": calls[0].model if calls else None,
            "extra": {"kind": row.kind},
        },
        "steps": steps.steps,
        "final_metrics": {
            "total_prompt_tokens": row.input_tokens,
            "total_completion_tokens": row.output_tokens,
            "total_cached_tokens": sum(call.cached_tokens for call in calls) if calls else None,
            "total_cost_usd": row.agent_usd,
            "total_steps": len(steps.steps),
            "extra": {"claimed": row.usd_claimed},
        },
        "extra": row.model_dump(include={*shown, "resolved", "incidents"})
        | {"last_event": run.head.seq, "link": run.head.link.hex()},
    }
