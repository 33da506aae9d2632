"""The folders of one live sandbox. All of it is a cache of the ledger."""

import marshal
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from fdeledger.engagement.events.system import Entry, Tree
from fdeledger.errors import HarnessFault
from fdeledger.home import own_folder

from . import snapshot
from .box import boxes_folder, owner
from .case import Fetch
from .snapshot import OverLimit, Scan, Stamps


@contextmanager
def _locked(folder: Path, *, wait: bool = True) -> Iterator[None]:
    import fcntl  # not on Windows, which must get as far as being told that it has no sandbox

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)


class Site:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._tree: Tree = {}
        self._stamps: Stamps = {}
        self._unsaved = False
        with suppress(OSError, ValueError, EOFError, TypeError):
            rows, self._stamps = marshal.loads((root / "index").read_bytes())
            self._tree = dict(zip(rows[0], map(Entry, *rows[1:]), strict=True))

    @classmethod
    def of_run(cls, run_id: str) -> "Site":
        return cls(boxes_folder("runs") / run_id)

    @classmethod
    @contextmanager
    def held(cls, run_id: str) -> Iterator["Site"]:
        """A run's site, once nobody else is using it.

        The run's lease is not enough: it ends with its connection, while a command may run on.
        """
        with _locked(own_folder(boxes_folder("locks") / run_id)):
            yield cls.of_run(run_id)

    @classmethod
    def discard(cls, run_id: str) -> None:
        """For a run that has ended."""
        cls.of_run(run_id).remove()
        with suppress(FileNotFoundError):
            (boxes_folder("locks") / run_id).rmdir()

    @classmethod
    @contextmanager
    def temporary(cls) -> Iterator["Site"]:
        """A site for one use. It is locked meanwhile, so any that is not was left by a crash."""
        parent = boxes_folder("temporary")
        with ExitStack() as held:
            with _locked(parent):
                others = list(parent.iterdir())
                site = cls(Path(tempfile.mkdtemp(dir=parent)))
                held.enter_context(_locked(site.root))
            held.callback(site.remove)
            site.root.chmod(0o711)
            for other in others:
                with suppress(OSError, HarnessFault), _locked(other, wait=False):
                    snapshot.wipe(other)
            yield site

    def folder(self, name: str) -> Path:
        """A folder that a sandbox can be given."""
        own_folder(self.root, 0o711)
        return own_folder(self.root / name, 0o755, owner())

    def fresh(self, name: str) -> Path:
        if (self.root / name).exists():
            snapshot.wipe(self.root / name)
        return self.folder(name)

    def intact(self) -> bool:
        return all((self.root / name).is_dir() for name in snapshot.ROOTS)

    def scan(self, recorded: Tree | None = None) -> Scan:
        """The workspace, and the services' state and logs, as they are now.

        With `recorded`, the scan holds the content of every file that differs from it.
        """
        if recorded is not None and recorded != self._tree:
            for path in snapshot.difference(recorded, self._tree):
                self._stamps.pop(path, None)
        for name in snapshot.ROOTS:
            self.folder(name)
        try:
            scan = Scan(self.root, self._tree, self._stamps)
        except OSError as error:
            raise HarnessFault(f"Could not read the workspace: {error.strerror}.") from error
        self._unsaved |= scan.stamps != self._stamps or scan.tree != self._tree
        self._tree, self._stamps = scan.tree, scan.stamps
        return scan

    def restore(self, wanted: Tree, fetch: Fetch) -> bool:
        """Make the folders equal to `wanted`. Says whether they had been lost or disturbed."""
        left, unfinished = self._tree, self.root / "restoring"
        if unfinished.exists():
            self.remove()  # a file may look right, and yet not have been given to the sandbox
        try:
            present = self.scan().tree
        except OverLimit:
            self.remove()
            present = self.scan().tree
        if present != wanted:
            try:
                unfinished.touch()
                snapshot.restore(self.root, present, wanted, fetch)
                unfinished.unlink()
            except OSError as error:
                raise HarnessFault(f"Could not write the workspace: {error.strerror}.") from error
            for path in snapshot.difference(present, wanted):
                self._stamps.pop(path, None)
            self._tree, self._unsaved = dict(wanted), True
        return present != wanted and (present != left or not left)

    def save(self) -> None:
        """Keep what is known of the files, so that the next process need not read them all."""
        if self._unsaved and self.root.exists():
            rows = [list(self._tree), *map(list, zip(*self._tree.values(), strict=True))]
            with suppress(OSError):
                (self.root / "index.new").write_bytes(marshal.dumps((rows, self._stamps)))
                (self.root / "index.new").replace(self.root / "index")
            self._unsaved = False

    def overfull(self) -> bool:
        return snapshot.overfull(self.root)

    def remove(self) -> None:
        snapshot.wipe(self.root)
        self._tree, self._stamps = {}, {}
