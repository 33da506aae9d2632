"""Playing a run: each action is done in the world, decided by the rules, and recorded."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from pydantic import Field, JsonValue, ValidationError

from fdeledger.engagement import rules
from fdeledger.engagement.base import Blobs, Event
from fdeledger.engagement.events.system import (
    Changer,
    CommandRun,
    Output,
    SystemChanged,
    WorkspaceRebuilt,
)
from fdeledger.engagement.record import Key, Record
from fdeledger.engagement.script import Part, Texts
from fdeledger.errors import NotFound

from . import gateway, paths, routers
from .backends import backend
from .doors import Doors
from .journal import Journal
from .site import Site
from .snapshot import OverLimit, difference
from .supervise import KILLED, Capture
from .world import CaseFailed, Command, OverrunLimit, World

BROKEN_TRIAL = "The trial could not be completed with the system as it stands."


class _TrialReport(Part):
    feedback: str
    facts: Texts = ()
    topics: Texts = ()
    stats: JsonValue = None
    extra_cost: float = Field(0, ge=-1e6, le=1e6)


def _output(capture: Capture, blobs: Blobs) -> Output:
    head, tail = capture.parts()
    cut = capture.size - len(head) - len(tail)
    return Output(blob=blobs.add(head + tail), size=capture.size, cut=cut, cut_at=cut and len(head))


class Stage:
    """One run in play. Only whoever may write to its journal has one."""

    def __init__(self, journal: Journal, site: Callable[[], Site]) -> None:
        self.journal = journal
        self._make_site = site
        self._in_command = False
        self._clean_at = 0  # the event as of which the live folders were last known to be right

    @cached_property
    def world(self) -> World:
        return World(self.journal.instance, self._make_site())

    def close(self) -> None:
        if "world" in vars(self):
            self.world.site.save()

    def ask(self, to: str, text: str, key: Key | None = None) -> Record:
        journal = self.journal
        with journal.lock:
            Blobs().add(text)  # refuses bad Unicode before a router is paid to read it
            heard = rules.is_heard(journal.script, journal.run.engagement, to, text)
            routed = routers.route(journal, journal.script.person(to), text) if heard else ()
            record = self._contact(rules.Ask(to, text, routed, time.time()), key)
            assert record
            return record

    def wait(self, hours: float, key: Key | None = None) -> Record | None:
        return self._contact(rules.Wait(hours), key)

    def read_inbox(self, key: Key | None = None) -> Record | None:
        return self._contact(rules.ReadInbox(), key)

    def _contact(self, command: rules.Command, key: Key | None) -> Record | None:
        journal, blobs = self.journal, Blobs()
        with journal.lock:
            event = rules.decide(journal.script, journal.run.engagement, command, blobs)
            if event is None:
                return None
            # What a command has changed so far came before this contact, and the record shows it.
            earlier = self._changes("participant", blobs)[0] if self._in_command else []
            return journal.record([*earlier, event], blobs, key)

    def trial(self, key: Key | None = None) -> Record | None:
        """Run the next trial day. None if there are none left."""
        journal, blobs = self.journal, Blobs()
        with journal.lock:
            if "pilot.py" not in journal.instance.case.files:
                raise NotFound("This engagement has no trials.")
            if rules.trials_left(journal.script, journal.run.engagement) <= 0:
                return None
            if not self._in_command:
                self._bring_up()
            else:
                self.snapshot()
            trial, broken = self._trial_or_blame(self.world, self.model_doors())
            changes: list[Event] = []
            undone = None
            if broken and not self._in_command:
                self.world.site.remove()
                undone = trial.feedback
            else:
                with suppress(OverLimit):  # the day is paid for, and the command will be undone
                    changes, undone = self._changes("trial", blobs)
            event = rules.decide(journal.script, journal.run.engagement, trial, blobs)
            assert event
            record = journal.record([*changes, event], blobs, key)
            self._settle(undone)
            return record

    def snapshot(self) -> None:
        """Record what the running command has changed so far."""
        blobs = Blobs()
        with self.journal.lock:
            if changes := self._changes("participant", blobs)[0]:
                self.journal.record(changes, blobs)

    def report_trial(self, world: World, doors: Doors) -> rules.Trial:
        """What the next trial day reports. Nothing is recorded but calls to models."""
        return self._trial_or_blame(world, doors)[0]

    def _trial_or_blame(self, world: World, doors: Doors) -> tuple[rules.Trial, bool]:
        """The day, and whether the delivery broke it. If the untouched system fails too, we did."""
        run, feedback = self.journal.run, BROKEN_TRIAL
        try:
            return self._trial_day(world, doors), False
        except CaseFailed as failure:
            if run.files == run.first_files:
                raise
            if isinstance(failure, OverrunLimit):
                feedback = f"The trial was stopped: it passed its {failure.limit}."
        with Site.temporary() as site:
            site.restore(run.first_files, self.journal.fetch)
            self._trial_day(World(self.journal.instance, site), doors)
        return rules.Trial(feedback), True

    def _trial_day(self, world: World, doors: Doors) -> rules.Trial:
        result: Any = world.call("trial", doors, day=self.journal.run.engagement.trials + 1)
        try:
            report = _TrialReport.model_validate(result)
        except ValidationError as error:
            fault = error.errors()[0]
            raise CaseFailed(f"pilot.py: run() gave a bad {fault['loc']}: {fault['msg']}") from None
        feedback = report.feedback.encode(errors="replace").decode()
        stats = None if report.stats is None else json.dumps(report.stats, sort_keys=True)
        return rules.Trial(feedback, stats, report.topics, report.facts, report.extra_cost)

    def solve(self, script: str, key: Key | None = None) -> None:
        """Let one of the case's own scripts change the system."""
        self._bring_up()
        self.world.call("solve", self.model_doors(), script=script)
        blobs = Blobs()
        changes, undone = self._changes("solution", blobs)
        if changes:
            self.journal.record(changes, blobs, key)
        self._settle(undone)

    def execute(self, command: Command, doors: Doors, key: Key | None = None) -> Record:
        """Run a participant's command, and record it with all that it changed."""
        self._bring_up()
        self._in_command = True
        try:
            ended = self.world.run(command, {**gateway.command_doors(self.journal), **doors})
        finally:
            self._in_command = False
        blobs, status, outcome = Blobs(), ended.status, ended.outcome
        undone: str | None = None
        changes: list[Event] = []
        if outcome != "disk_limit":
            try:
                changes, undone = self._changes("participant", blobs, strict=True)
            except OverLimit as limit:
                status, outcome, undone = KILLED, "disk_limit", str(limit)
        if outcome == "disk_limit":
            undone = f"{undone or 'It wrote too much.'} The command's changes were undone."
            self.world.site.remove()
        ran = CommandRun(
            command=blobs.add(json.dumps(list(command.argv))),
            stdout=_output(ended.stdout, blobs),
            stderr=_output(ended.stderr, blobs),
            status=status,
            outcome=outcome,
            undone=blobs.add(undone) if undone else None,
            seconds=round(ended.seconds, 3),
        )
        record = self.journal.record([*changes, ran], blobs, key)
        self._settle(undone)
        return record

    def model_doors(self) -> Doors:
        """The doors by which case code, and the system that it runs, reach a model in a trial."""
        return gateway.trial_doors(self.journal.lent())

    def _bring_up(self) -> None:
        """Make the live folders what the record says."""
        run = self.journal.run
        if self._clean_at != run.changed_at or not self.world.site.intact():
            rebuilt = self.world.site.restore(run.files, self.journal.fetch)
            if rebuilt and run.has_run_anything:
                self.journal.record([WorkspaceRebuilt(isolation=backend().name)], {})
        self._clean_at = 0

    def _settle(self, undone: str | None) -> None:
        if self._in_command:
            return
        if undone:
            self.world.site.restore(self.journal.run.files, self.journal.fetch)
        self._clean_at = self.journal.run.changed_at

    def _changes(
        self, by: Changer, blobs: Blobs, *, strict: bool = False
    ) -> tuple[list[Event], str | None]:
        """How the live folders differ from the record, and what of that may not stand."""
        try:
            scan = self.world.site.scan(self.journal.run.files)
        except OverLimit as limit:
            if strict or self._in_command:
                raise
            return [], str(limit)
        changes = difference(self.journal.run.files, scan.tree)
        refused = [path for path in changes if by != "solution" and paths.is_read_only(path)]
        for path in refused:
            del changes[path]
        wanted = {entry.digest for entry in changes.values() if entry}
        blobs.update((name, data) for name, data in scan.blobs.items() if name in wanted)
        undone = None
        if refused:
            first = refused[0].removeprefix(paths.WORKSPACE)
            undone = f"{', '.join(paths.READ_ONLY)} are read-only: {first} was put back."
        return [SystemChanged(by=by, changes=changes)] if changes else [], undone
