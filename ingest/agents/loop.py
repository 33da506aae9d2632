"""Our own agent: a model, five tools and a conversation that is rebuilt from the record."""

import re
import time

from pydantic_core import from_json

from sandboxes.gateway.line import Line, Spent
from sandboxes.gateway.model import Completion, Json, Model, ModelError

from ..runs import workspace
from ..runs.session import Session
from . import context, terms, tools
from .terms import Outcome, ShouldStop

MAX_NUDGES = 2
MAX_CALLS_A_TURN = 64
_HOW_TO_END = "Work through the tools. A reply that calls no tool hands the work over."
_NUDGES = {
    "cut": "Your reply was cut off. Carry on, in smaller steps.",
    "empty": "Your reply was empty. Carry on, or say that you have finished.",
    "idle": "You have not used a tool yet, so nothing has changed. Carry on with the tools.",
}


def work(session: Session, model: Model, should_stop: ShouldStop = lambda: None) -> Outcome:
    """Go on from the last recorded call until the model hands over or cannot continue."""
    try:
        return _Loop(session, model).run(should_stop)
    except Spent as limit:
        return Outcome("limit", str(limit))
    except ModelError as error:
        if error.kind == "overflow":
            return Outcome("limit", "The task and the last turn do not fit the model's context.")
        return terms.given_up(session, error)


def _is_object(text: str) -> bool:
    try:
        return isinstance(from_json(text, allow_inf_nan=False), dict)
    except ValueError:
        return False


class _Loop:
    def __init__(self, session: Session, model: Model) -> None:
        self._session = session
        self._line = Line(session, "agent", model, terms.allowance(session))
        self._settings = {"tools": tools.definitions()}
        self._prompt, self._reply = self._line.last_exchange()
        messages = self._prompt.messages
        self._nudges = sum(message.get("content") in _NUDGES.values() for message in messages)
        self._has_worked = any(message["role"] == "tool" for message in messages)
        if not messages:
            task = workspace.read_file(session, "TASK.md").decode(errors="replace")
            self._prompt.add({"role": "system", "content": f"{terms.INSTRUCTIONS} {_HOW_TO_END}"})
            self._prompt.add({"role": "user", "content": task})

    def run(self, should_stop: ShouldStop) -> Outcome:
        reply = self._reply
        while True:
            if reply is not None:
                if reply.message.get("tool_calls"):
                    self._use_tools(reply.message)
                elif not self._nudged(reply):
                    return Outcome("submitted", reply.message.get("content"))
                if reply.input_tokens > self._line.model.max_prompt_tokens:
                    self._prompt = context.trimmed(self._prompt) or self._prompt
            if outcome := terms.stopped(self._session, should_stop):
                return outcome
            reply = self._ask()

    def _ask(self) -> Completion:
        while True:
            try:
                return self._line.call(self._prompt, self._settings)
            except ModelError as error:
                shorter = context.trimmed(self._prompt) if error.kind == "overflow" else None
                if shorter is None:
                    raise
                self._prompt = shorter

    def _use_tools(self, message: Json) -> None:
        turn, until = self._line.spend().calls, self._line.allowance.until
        calls: dict[str, Json] = {}
        results = []
        for place, call in enumerate(message["tool_calls"][:MAX_CALLS_A_TURN]):
            if time.monotonic() >= until:
                raise Spent("The limit of time has been reached.")
            function, key = call.get("function") or {}, f"agent-{turn}-{place}"
            name, arguments = function.get("name") or "", function.get("arguments") or "{}"
            result = tools.run(name, arguments, tools.Use(self._session, key, until))
            # Providers refuse a history that holds a malformed call, so it is kept well formed.
            call_id = call["id"] if call.get("id") and call["id"] not in calls else key
            kept = {
                "name": re.sub(r"[^\w-]", "_", name[:64], flags=re.ASCII) or "unnamed",
                "arguments": arguments if _is_object(arguments) else "{}",
            }
            calls[call_id] = {**call, "id": call_id, "type": "function", "function": kept}
            results.append({"role": "tool", "tool_call_id": call_id, "content": result})
        self._prompt.add({**message, "role": "assistant", "tool_calls": list(calls.values())})
        for answer in results:
            self._prompt.add(answer)
        self._has_worked = True

    def _nudged(self, reply: Completion) -> bool:
        text = (reply.message.get("content") or "").strip()
        causes = {"cut": reply.finish == "length", "empty": not text, "idle": not self._has_worked}
        cause = next((name for name, holds in causes.items() if holds), None)
        if cause is None or self._nudges >= MAX_NUDGES:
            return False
        self._nudges += 1
        self._prompt.add({"role": "assistant", "content": text or "(nothing)"})
        self._prompt.add({"role": "user", "content": _NUDGES[cause]})
        return True
