"""Commands, and changes to the workspace and the customer's services."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..base import BlobRef, Digest, Event, Frozen, refs


class Entry(NamedTuple):
    """A link's content is its target. A folder has none."""

    kind: Literal["file", "folder", "link"]
    mode: int
    digest: str = ""
    size: int = 0


# Paths begin `workspace/`, `state/SERVICE/` or `logs/`. `%` and bytes that are not UTF-8 are
# written `%XX`.
Tree = dict[str, Entry]
Changes = dict[str, Entry | None]
Changer = Literal["world", "participant", "trial", "solution"]

CommandOutcome = Literal[
    "exited", "time_limit", "output_limit", "memory_limit", "process_limit", "disk_limit"
]


class SystemChanged(Event):
    """Only what changed. None marks a path that was removed."""

    type: Literal["system.changed.v1"] = "system.changed.v1"
    by: Changer
    changes: Changes

    def blobs(self) -> Iterator[BlobRef]:
        return refs("file", *(entry.digest for entry in self.changes.values() if entry))


class Output(Frozen):
    """A command's output. Past the limit, `cut` bytes are left out after the first `cut_at`."""

    blob: Digest
    size: int
    cut: int = 0
    cut_at: int = 0


class CommandRun(Event):
    type: Literal["command.run.v1"] = "command.run.v1"
    command: Digest  # its arguments, as a JSON list
    stdout: Output
    stderr: Output
    status: int
    outcome: CommandOutcome = "exited"
    undone: Digest | None = None  # what was put back afterwards, and why
    seconds: float

    def blobs(self) -> Iterator[BlobRef]:
        return refs("text", self.command, self.stdout.blob, self.stderr.blob, self.undone)


class WorkspaceRebuilt(Event):
    """The live folder was missing, or differed from the ledger, and was made again from it."""

    type: Literal["workspace.rebuilt.v1"] = "workspace.rebuilt.v1"
    isolation: str
