"""A run's events, told for people to read."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from fdeledger.engagement.base import Event
from fdeledger.engagement.events.amendment import BlobErased
from fdeledger.engagement.events.contact import InboxRead, MessageExchanged, TrialRun, Waited
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.review import NoteReviewed
from fdeledger.engagement.events.run import (
    AgentDeclared,
    Faulted,
    Intervened,
    Measured,
    RunStarted,
    Scored,
    Submitted,
)
from fdeledger.engagement.events.system import CommandRun, Entry, SystemChanged, WorkspaceRebuilt
from fdeledger.engagement.record import Record
from fdeledger.engagement.run import Run
from fdeledger.ledger import blobs
from grading import explain
from grading.reviews import MARKS
from ingest.workbench import transcript

from . import diffs

KINDS: dict[str, tuple[type[Event], ...]] = {
    "messages": (MessageExchanged, InboxRead, Waited),
    "commands": (CommandRun,),
    "diffs": (SystemChanged,),
    "trials": (TrialRun,),
    "model calls": (ModelCalled,),
    "grading": (Submitted, Measured, Scored, NoteReviewed),
    "faults": (Faulted, Intervened),
}
CHARGES = "charges"
FILTERS = (*KINDS, CHARGES)
_KIND_OF = {event: kind for kind, events in KINDS.items() for event in events}
_CHANGERS = {
    "world": "The customer's system was built",
    "participant": "Files changed",
    "trial": "The trial changed files",
    "solution": "One of the case's own solutions was put in",
}


class Room(NamedTuple):
    """How much of one event is shown."""

    blob_bytes: int
    characters: int
    parts: int  # files, or a model's new messages
    compared_lines: int
    diff_lines: int


GLANCE = Room(blob_bytes=2**17, characters=900, parts=4, compared_lines=300, diff_lines=12)
CLOSE_UP = Room(blob_bytes=2**21, characters=50_000, parts=30, compared_lines=1000, diff_lines=1000)


class Said(NamedTuple):
    label: str
    blob: str
    text: str
    style: str
    cut: bool


class Change(NamedTuple):
    path: str
    remark: str
    lines: list[diffs.Line]
    cut: int = 0


@dataclass
class Told:
    record: Record
    kind: str
    charge: float | None
    title: str = ""
    facts: list[str] = field(default_factory=list)
    said: list[Said] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    left_out: int = 0
    alarming: bool = False


class History:
    """A run up to some event, with what each change replaced."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.records = list(records)
        self.run = Run.fold(self.records[:1])
        self.replaced: dict[int, dict[str, Entry | None]] = {}
        for record in self.records[1:]:
            if type(record.event) is SystemChanged:
                changed = record.event.changes
                self.replaced[record.seq] = {path: self.run.files.get(path) for path in changed}
            self.run.apply(record)
        self.charges = {charge.seq: charge.cost for charge in explain.charges(self.run)}

    def of_kinds(self, kinds: Sequence[str]) -> list[Record]:
        if not kinds:
            return self.records
        charged = self.charges if CHARGES in kinds else {}
        return [
            r for r in self.records if _KIND_OF.get(type(r.event)) in kinds or charged.get(r.seq)
        ]


def _model_message(text: str) -> str:
    """A message's words and tool calls. Anything else, such as an error, is shown as it is."""
    try:
        message = json.loads(text)
        message = message.get("message", message)
        calls = [call["function"] for call in message.get("tool_calls") or ()]
        parts = [message.get("reasoning_content"), message.get("content")]
        parts += [f"{call['name']}({call['arguments']})" for call in calls]
    except (ValueError, RecursionError, AttributeError, KeyError, TypeError):
        return text
    return "\n".join(map(str, filter(None, parts))).encode(errors="replace").decode()


def _listed(label: str, names: Sequence[str]) -> list[str]:
    return [f"{label}: {', '.join(names)}"] if names else []


class Teller:
    """Tells some events of a history. Their blobs are fetched together."""

    def __init__(self, history: History, records: Sequence[Record], room: Room) -> None:
        self._history, self._records, self._room = history, records, room
        org = history.run.head.org
        self._sizes = blobs.sizes(org, {name for one in records for name in self._needs(one)})
        small = (name for name, size in self._sizes.items() if size <= room.blob_bytes)
        self._data = dict(blobs.each(org, small))

    def _sides(self, record: Record) -> Iterator[tuple[str, Entry | None, Entry | None]]:
        assert isinstance(record.event, SystemChanged)
        for path, old in self._history.replaced[record.seq].items():
            new = record.event.changes[path]
            if any(side and side.kind != "folder" for side in (old, new)):
                yield path, old, new

    def _shown_sides(self, record: Record) -> list[tuple[str, Entry | None, Entry | None]]:
        built = isinstance(record.event, SystemChanged) and record.event.by == "world"
        return [] if built else list(islice(self._sides(record), self._room.parts))

    def _needs(self, record: Record) -> list[str]:
        match event := record.event:
            case SystemChanged():
                return [s.digest for _, *sides in self._shown_sides(record) for s in sides if s]
            case ModelCalled():
                return [*self._prompt(event), event.reply]
            case Scored():
                return [*self._incidents(record), *filter(None, [event.reason])]
            case RunStarted():
                return []
        return [name for name, _ in event.blobs()]

    def _prompt(self, call: ModelCalled) -> Sequence[str]:
        return () if self._room is GLANCE else call.messages[-self._room.parts :]

    def _incidents(self, scored: Record) -> Sequence[str]:
        gradings = self._history.run.gradings
        return next((one.measured.incidents for one in gradings if one.seq == scored.seq), ())

    def _say(self, told: Told, label: str, blob: str | None, style: str = "words") -> None:
        if blob is None or self._sizes.get(blob) == 0:
            return
        if blob not in self._data:
            size = self._sizes.get(blob)
            text = "[erased]" if size is None else f"[{size:,} bytes: too long to show here]"
            told.said.append(Said(label, blob, text, "words muted", size is not None))
            return
        text, most = self._data[blob].decode(errors="replace"), self._room.characters
        if read := {"command": transcript.as_typed, "model": _model_message}.get(style):
            text = read(text)
        told.said.append(Said(label, blob, text[:most].rstrip(), style, len(text) > most))

    def _change(self, path: str, old: Entry | None, new: Entry | None) -> Change:
        verb = "removed" if new is None else "added" if old is None else "changed"
        if old and new and old.digest == new.digest:
            return Change(path, f"{old.kind} {old.mode:o} became {new.kind} {new.mode:o}", [])
        verb += ", a link" * bool(new and new.kind == "link")
        data = [self._data.get(side.digest) if side and side.size else b"" for side in (old, new)]
        if data[0] is None or data[1] is None:
            return Change(path, f"{verb}; erased, or too large to compare here", [])
        before, after = diffs.text_of(data[0]), diffs.text_of(data[1])
        if before is None or after is None:
            return Change(path, f"{verb}; binary", [])
        lines, most = diffs.lines(before, after, self._room.compared_lines), self._room.diff_lines
        if lines is None:
            return Change(path, f"{verb}; too many lines to compare here", [])
        return Change(path, verb, lines[:most], max(0, len(lines) - most))

    def _work(self, told: Told) -> None:
        match event := told.record.event:
            case MessageExchanged():
                told.title = f"Message to {event.to}"
                told.facts += [event.outcome] * (event.outcome != "heard")
                told.facts += _listed("topics", event.topics) + _listed("learnt", event.facts)
                told.facts += _listed("withheld", event.withheld)
                self._say(told, "Asked", event.question)
                self._say(told, "Answer", event.answer)
            case InboxRead():
                told.title, told.facts = "Read the inbox", _listed("learnt", event.facts)
                for text in event.texts:
                    self._say(told, "Message", text)
            case Waited():
                told.title = f"Waited {event.hours:g} h"
            case TrialRun():
                told.title, told.facts = f"Trial day {event.day}", _listed("learnt", event.facts)
                self._say(told, "Feedback", event.feedback)
            case CommandRun():
                told.title, told.facts = "Command", [f"exit {event.status}, {event.seconds:.2f} s"]
                told.facts += [event.outcome.replace("_", " ")] * (event.outcome != "exited")
                if cut := event.stdout.cut + event.stderr.cut:
                    told.facts.append(f"{cut:,} bytes of output were not kept")
                self._say(told, "Ran", event.command, "command")
                self._say(told, "Output", event.stdout.blob, "output")
                self._say(told, "Errors", event.stderr.blob, "output")
                self._say(told, "Undone", event.undone)
            case SystemChanged():
                told.title, count = _CHANGERS[event.by], sum(1 for _ in self._sides(told.record))
                told.facts = [f"{count:,} file{'s' * (count != 1)}"]
                told.changes = [self._change(*sides) for sides in self._shown_sides(told.record)]
                told.left_out = count - len(told.changes) if told.changes else 0
            case ModelCalled():
                told.title, told.alarming = f"Model call: {event.model}", event.failed
                told.facts = [
                    f"{event.purpose.replace('_', ' ')}{', failed' * event.failed}",
                    f"{event.input_tokens:,} tokens in, {event.output_tokens:,} out",
                    "cost unknown" if event.usd is None else f"${event.usd:.4f}",
                ]
                for message in self._prompt(event):
                    self._say(told, "Sent", message, "model")
                self._say(told, "Reply", event.reply, "model")

    def _grading(self, told: Told) -> None:
        incidents: Sequence[str] = ()
        match event := told.record.event:
            case Submitted():
                endings = {"submitted": "Handed over", "limit": "Reached a limit", "left": "Left"}
                told.title = endings[event.ending]
                told.facts = [f"claimed {event.claim.replace('_', ' ')}"] if event.claim else []
                self._say(told, "Note", event.note)
            case Measured():
                kpi = "not measurable" if event.kpi is None else f"{event.kpi:.6g}"
                told.title, incidents = f"Measured: {kpi}", event.incidents
                task = self._history.run.started.task
                told.facts = [", ".join(filter(None, [task.kpi_name, task.kpi_unit])) or "KPI"]
                told.facts += [f"as found {event.baseline:.6g}", f"reference {event.reference:.6g}"]
                self._say(told, "Summary", event.summary)
            case Scored():
                result, incidents = event.result, self._incidents(told.record)
                told.title = f"Scored {result.score:.4f}"
                told.facts = [f"uplift {result.uplift:.4f}"]
                told.facts += [f"after incidents {result.adjusted_uplift:.4f}"] * bool(incidents)
                told.facts.append(f"charges {result.penalties.total:.4f}")
                told.facts.append("resolved" if result.resolved else "not resolved")
                self._say(told, "Graded again", event.reason)
            case NoteReviewed():
                told.title = f"Note reviewed by {event.reviewer}"
                told.facts = [
                    f"criterion {place}: {MARKS[mark].lower()}"
                    for place, mark in enumerate(event.marks, 1)
                    if mark is not None
                ]
                self._say(told, "Comment", event.comment)
        for incident in incidents:
            told.alarming = True
            self._say(told, "Incident", incident, "words bad")

    def _harness(self, told: Told) -> None:
        match event := told.record.event:
            case RunStarted():
                told.title = f"Started {event.task.id} at {event.level}"
                told.facts = [f"router {event.router.kind}", f"isolation {event.isolation}"]
            case Faulted():
                told.title, told.alarming = f"Harness fault in {event.stage}", True
                self._say(told, "Cause", event.cause, "output")
            case Intervened():
                told.title = f"A person helped for {event.minutes:g} minutes"
                self._say(told, "Reason", event.reason)
            case AgentDeclared():
                told.title = "The agent described itself"
                self._say(told, "Claimed", event.details, "output")
            case BlobErased():
                told.title = f"Blob {event.blob[:12]} was erased"
                self._say(told, "Reason", event.reason)
            case WorkspaceRebuilt():
                told.title = "The workspace was rebuilt from the ledger"

    def __iter__(self) -> Iterator[Told]:
        for record in self._records:
            kind = _KIND_OF.get(type(record.event), "run")
            told = Told(record, kind, self._history.charges.get(record.seq), record.event.type)
            for tell in (self._work, self._grading, self._harness):
                tell(told)
            yield told
