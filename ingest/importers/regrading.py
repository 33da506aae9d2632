"""Grading an imported run's workspace here, in a sandbox, with the facts that its log claims."""

import json
import os
import stat
from pathlib import Path

from fdeledger import __version__
from fdeledger.engagement.base import Blobs, Event, Level, digest
from fdeledger.engagement.events.imports import ClaimRegraded
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.events.system import Entry, SystemChanged, Tree
from fdeledger.engagement.terms import Participant, Policy, RouterChoice
from fdeledger.errors import Invalid
from grading.measure import measure
from grading.score import Tally
from sandboxes import gateway, paths
from sandboxes.backends import backend
from sandboxes.case import Case
from sandboxes.journal import MemoryJournal
from sandboxes.opening import build
from sandboxes.snapshot import check_limits, difference
from sandboxes.world import draw

from .run_folders import RunFolder


class Delivery:
    """A run folder's workspace, with its services' state and logs.

    The workspace itself may be a link, as the harness makes it. No link below it is followed.
    """

    def __init__(self, folder: Path, case: Case) -> None:
        self.tree: Tree = {}
        self.blobs = Blobs()
        self._bytes = 0
        if not (folder / "workspace").is_dir():
            raise Invalid(f"{folder} has no workspace to grade. Import it without the case.")
        for child in (folder / "workspace").iterdir():
            self._add(child, paths.WORKSPACE + paths.escape(child.name))
        for service in case.settings.services:
            for path in (f"state/{service.name}", f"logs/{service.name}.jsonl"):
                if os.path.lexists(folder / path):
                    self._add(folder / path, path)

    @property
    def digest(self) -> str:
        """Of paths and contents only, since modes change as folders are copied."""
        rows = sorted((path, entry.kind, entry.digest) for path, entry in self.tree.items())
        return digest(json.dumps(rows).encode())

    def _add(self, source: Path, path: str) -> None:
        found = source.lstat()
        size = found.st_size if stat.S_ISREG(found.st_mode) else 0
        self._bytes += size
        check_limits(len(self.tree) + 1, self._bytes, size, path)
        if stat.S_ISDIR(found.st_mode):
            self.tree[path] = Entry("folder", 0o755)
            for child in source.iterdir():
                self._add(child, f"{path}/{paths.escape(child.name)}")
        elif stat.S_ISLNK(found.st_mode):
            target = os.fsencode(os.readlink(source))
            self.tree[path] = Entry("link", 0o777, self.blobs.add(target), len(target))
        elif stat.S_ISREG(found.st_mode):
            mode = 0o755 if found.st_mode & stat.S_IXUSR else 0o644
            self.tree[path] = Entry("file", mode, self.blobs.add(source.read_bytes()), size)


def _opening(case: Case, variant: str, level: Level) -> tuple[list[Event], Blobs]:
    """The start of a stand-in run. Its untouched world tells a broken delivery from our fault."""
    instance = draw(case, variant, "0")
    world, blobs = build(instance, level)
    blobs.update(case.blobs)
    started = RunStarted(
        task=case.task(variant),
        seed="0",
        level=level,
        router=RouterChoice(kind="patterns"),
        policy=Policy(),
        participant=Participant(name="imported"),
        parameters=blobs.add(json.dumps(instance.parameters)),
        script=blobs.add(instance.script_text),
        system_endpoint=gateway.configured("system"),
        isolation=backend().name,
        python=backend().python(),
        version=__version__,
    )
    return [started, world], blobs


def regrade(
    run_id: str, folder: RunFolder, delivery: Delivery, case: Case, blobs: Blobs
) -> ClaimRegraded:
    opening, built = _opening(case, folder.claim.variant, folder.claim.level)
    journal = MemoryJournal(opening, built)
    left = SystemChanged(by="participant", changes=difference(journal.run.files, delivery.tree))
    journal.record([left, *folder.log.contacts], delivery.blobs)
    measured, texts = measure(journal, doors=gateway.grading_doors, log=folder.log.text)
    blobs.update(texts)
    blobs.update(case.blobs)
    if folder.altered:
        incidents = (*measured.incidents, blobs.add(folder.altered))
        measured = measured.model_copy(update={"incidents": incidents})
    return ClaimRegraded(
        run=run_id,
        workspace=delivery.digest,
        sector=case.settings.sector,
        measured=measured,
        result=Tally([journal.run.started, *folder.log.contacts, measured]).score(Policy()),
    )
