"""Doing a recorded run again: its world, its contacts, its trials and its measurements.

A participant's commands are not run again. Their effect is the recorded snapshots, and all that
the customer and the grader did follows from those. Nothing here needs a database or a model.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from fdeledger import __version__
from fdeledger.engagement import rules
from fdeledger.engagement.base import Blobs, Event, digest
from fdeledger.engagement.events.contact import (
    Contact,
    InboxRead,
    MessageExchanged,
    TrialRun,
    Waited,
)
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.run import Faulted, Measured, Scored, Submitted
from fdeledger.engagement.events.system import CommandRun, SystemChanged
from fdeledger.engagement.record import Key, Record
from fdeledger.engagement.run import Run
from fdeledger.errors import Conflict, FdeError, HarnessFault, Invalid, NotFound, Tampered
from sandboxes import gateway, paths
from sandboxes.backends import backend
from sandboxes.case import Case, Fetch
from sandboxes.doors import Doors
from sandboxes.instance import Instance
from sandboxes.journal import Journal
from sandboxes.opening import build
from sandboxes.routers import patterns
from sandboxes.site import Site
from sandboxes.stage import Stage
from sandboxes.world import draw

from .measure import measure, under
from .reexecute_compare import Difference, Fields, compare, settle
from .score import Tally

Verdict = Literal["reproduced", "differs", "not_reproducible", "unavailable"]
_GRAVITY: tuple[Verdict, ...] = ("reproduced", "unavailable", "not_reproducible", "differs")
_WORK = (MessageExchanged, InboxRead, Waited, TrialRun, CommandRun, SystemChanged, Submitted)


class Reexecution(NamedTuple):
    """The gravest finding, at the first event where it was made."""

    verdict: Verdict
    seq: int | None = None
    field: str | None = None
    detail: str = ""
    environment: str | None = None  # how this machine differs from the one on record


class _Past(Journal):
    """The run up to the event in hand. Whatever a repeat would record is dropped."""

    def __init__(self, first: Record, fetch: Fetch) -> None:
        super().__init__(Run.fold([first]), fetch)
        self._first = first
        self.lacked: str | None = None  # a text that a grader would have been shown
        self.read: list[str] = []  # each blob, each time that it was read

    @cached_property
    def instance(self) -> Instance:
        """From this evidence alone, and never from a case that the process has seen before."""
        task = self.run.started.task
        case = Case.from_blobs(task.case, task.case_digest, self.fetch)
        return Instance(case, task.variant, self.parameters)

    def blob(self, name: str) -> bytes:
        self.read.append(name)
        return super().blob(name)

    def record(
        self, events: Sequence[Event], blobs: Mapping[str, bytes], key: Key | None = None
    ) -> Record:
        return self._first

    def text(self, name: str) -> str:
        try:
            return self.blob(name).decode(errors="replace")
        except NotFound:
            self.lacked = name
            return super().text(name)


class _Repeat:
    def __init__(self, first: Record, fetch: Fetch) -> None:
        self.past = _Past(first, fetch)
        self.run, self.started = self.past.run, self.past.run.started
        self.finding = Reexecution("reproduced")
        self._tally = Tally()
        self._calls: list[ModelCalled] = []  # since the last step that ended
        # A trial's changes are recorded before the trial, which must not see them.
        self._held: Record | None = None

    def take(self, record: Record) -> None:
        event = record.event
        if self._held and not isinstance(event, TrialRun):
            self._release()
        with self._checking(record.seq):
            self._check_place(record)
        with self._checking(record.seq):
            self._check(record)
        self._tally.add(event)
        self._release()
        if isinstance(event, SystemChanged) and event.by == "trial":
            self._held = record
        else:
            self.run.apply(record)
        if isinstance(event, ModelCalled):
            self._calls.append(event)
        elif isinstance(event, TrialRun | CommandRun | Submitted | Faulted | Measured):
            self._calls = []

    def _release(self) -> None:
        if self._held:
            self.run.apply(self._held)
            self._held = None

    def _found(self, verdict: Verdict, seq: int, field: str | None, detail: str) -> None:
        if _GRAVITY.index(verdict) > _GRAVITY.index(self.finding.verdict):
            self.finding = Reexecution(verdict, seq, field, detail)

    @contextmanager
    def _checking(self, seq: int) -> Iterator[None]:
        """What cannot be repeated does not stop the later events from being checked."""
        try:
            yield
        except Difference as found:
            verdict: Verdict = "differs" if found.steady else "not_reproducible"
            self._found(verdict, seq, found.field, found.detail)
        except Tampered as error:
            self._found("differs", seq, None, str(error))
        except FdeError as error:
            self._found("unavailable", seq, None, str(error))

    def _check_place(self, record: Record) -> None:
        event = record.event
        if (record.seq == 2) != (isinstance(event, SystemChanged) and event.by == "world"):
            raise Difference("type", "The world is built once, as a run's second event.")
        if self.run.submitted and isinstance(event, _WORK):
            raise Difference("type", "The work goes on after the run was submitted.")
        if not self.run.submitted and isinstance(event, Measured):
            raise Difference("type", "The run is measured before it was submitted.")

    def _check(self, record: Record) -> None:
        match event := record.event:
            case _ if record.seq == 1:
                self._start()
            case SystemChanged(by="world"):
                self._world(event)
            case MessageExchanged():
                self._message(event)
            case InboxRead():
                compare(event.model_dump(), self._decided(rules.ReadInbox()))
            case Waited():
                compare(event.model_dump(), self._decided(rules.Wait(event.hours)))
            case TrialRun():
                settle(event.model_dump(), lambda: self._with_replies(self._trial))
            case Measured():
                self._measurement(event)
            case Scored():
                policy = event.policy if self.run.gradings else self.started.policy
                scored = Scored(
                    policy=policy, result=self._tally.score(policy), reason=event.reason
                )
                compare(event.model_dump(), scored.model_dump())

    def _start(self) -> None:
        started, case = self.started, self.past.instance.case
        if started.task.variant not in case.variants:
            raise Difference("task.variant", "The pinned case has no such variant.")

        def drawn() -> Fields:
            instance = draw(case, started.task.variant, started.seed)
            return {
                "task": case.task(started.task.variant).model_dump(),
                "parameters": digest(json.dumps(instance.parameters).encode()),
                "script": digest(instance.script_text.encode()),
            }

        settle(started.model_dump(include={"task", "parameters", "script"}), drawn)

    def _world(self, recorded: SystemChanged) -> None:
        instance, level = self.past.instance, self.started.level
        # Another version of the product words its own files differently.
        ours = () if self.started.version == __version__ else instance.furnishings(level)
        skipped = {paths.WORKSPACE + name for name in ours}

        def files(world: SystemChanged) -> Fields:
            kept = (item for item in world.changes.items() if item[0] not in skipped)
            return {"changes": {path: entry and entry._asdict() for path, entry in kept}}

        settle(files(recorded), lambda: files(build(instance, level)[0]))

    def _decided(self, command: rules.Command) -> Fields:
        script = self.past.script
        try:
            event: Contact | None = rules.decide(script, self.run.engagement, command, Blobs())
        except (Invalid, Conflict, NotFound) as refusal:
            raise Difference("type", f"The rules refuse this: {refusal}") from None
        if event is None:
            raise Difference("type", "The rules give no event here.")
        return event.model_dump()

    def _message(self, event: MessageExchanged) -> None:
        """Without the question's words, all but its routing is still decided again."""
        words = dict(self.past.fetch([event.question])).get(event.question)
        text, routed = "?" if words is None else words.decode(errors="replace"), event.routed
        if words is not None and self.started.router.kind == "patterns":
            person = next((one for one in self.past.script.npcs if one.id == event.to), None)
            routed = patterns.route(person, text) if person else routed
        decided = self._decided(rules.Ask(event.to, text, routed, event.wall))
        # A wrong routing is the cause of whatever else differs, so it is named first.
        compare({"routed": event.routed}, {"routed": decided["routed"]})
        compare(event.model_dump(), decided | {"question": event.question})
        if words is None and self.started.router.kind == "patterns":
            raise NotFound("The question was erased or left out, so it cannot be routed again.")

    def _with_replies(self, step: Callable[[Doors], Fields]) -> Fields:
        """Run a step with the model's recorded replies.

        Its own calls are the last ones. Before them may stand those of a try that was killed, or
        of the command that started it, with other replies to the same requests. So if the step
        leaves replies over, it is run again with only as many as it took.
        """
        self.past.read.clear()
        result = step(gateway.replaying_doors(self.past, self._calls))
        answered = [place for place, call in enumerate(self._calls) if not call.failed]
        replies = {self._calls[place].reply for place in answered}
        taken = sum(name in replies for name in self.past.read)
        if not 0 < taken < len(answered):
            return result
        return step(gateway.replaying_doors(self.past, self._calls[answered[-taken - 1] + 1 :]))

    def _trial(self, doors: Doors) -> Fields:
        if "pilot.py" not in self.past.instance.case.files:
            raise Difference("type", "This case has no trials.")
        with Site.temporary() as site:
            site.restore(self.run.files, self.past.fetch)
            stage = Stage(self.past, lambda: site)
            return self._decided(stage.report_trial(stage.world, doors))

    def _measurement(self, event: Measured) -> None:
        instance, task = self.past.instance, self.started.task
        if event.case_digest != task.case_digest:
            if not self.run.gradings:
                raise Difference("case_digest", "The first grading is not by the pinned case.")
            later = Case.from_blobs(task.case, event.case_digest, self.past.fetch)
            instance = under(self.past, later)

        def measured(doors: Doors) -> Fields:
            return measure(self.past, instance=instance, doors=lambda _: doors)[0].model_dump()

        self.past.lacked = None
        try:
            settle(event.model_dump(), lambda: self._with_replies(measured), incidental="detail")
        except Difference:
            if self.past.lacked:
                raise NotFound(
                    f"The grader reads blob {self.past.lacked}, which is gone."
                ) from None
            raise

    def environment(self) -> str | None:
        try:
            here = {"Python": backend().python(), "fdeledger": __version__}
        except HarnessFault:
            return None
        then = {"Python": self.started.python, "fdeledger": self.started.version}
        other = [name for name in here if here[name] != then[name]]
        return " ".join(f"Recorded on {n} {then[n]}, repeated on {here[n]}." for n in other) or None


def reexecute(records: Iterable[Record], fetch: Fetch) -> Reexecution:
    """Repeat one run in sandboxes, and name the first event and field that differ."""
    records = iter(records)
    first = next(records, None)
    if first is None:
        raise NotFound("There is no such run.")
    repeat = _Repeat(first, fetch)
    for record in chain([first], records):
        repeat.take(record)
        if repeat.finding.verdict == "differs":
            break
    return repeat.finding._replace(environment=repeat.environment())
