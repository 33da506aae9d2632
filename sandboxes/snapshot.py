"""Reading a live folder into a tree, and making a live folder equal to a tree.

A participant may be running while its folder is read. So every step goes through a descriptor
and follows no link.
"""

import errno
import os
import stat
import subprocess
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.system import Changes, Entry, Tree
from fdeledger.errors import HarnessFault, Invalid, NotFound

from .box import hand_over
from .case import Fetch
from .paths import escape, unescape

ROOTS = ("workspace", "state", "logs")
MAX_ENTRIES = 50_000
MAX_TOTAL_BYTES = 512 * 2**20
MAX_FILE_BYTES = 128 * 2**20
MAX_DEPTH = 64
MAX_PATH_BYTES = 1000

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
# What reading an entry gives if a running command has just removed or replaced it.
_REPLACED = {errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.EINVAL, errno.ENXIO}
# A file's times move in ticks, so one this fresh could change again without showing it.
_TICK_NS = 20_000_000

# By path: inode, size and change time, which no program can set back.
Stamps = dict[str, tuple[int, int, int]]


class OverLimit(Invalid):
    pass


def check_limits(entries: int, total_bytes: int, file_bytes: int, path: str) -> None:
    if entries > MAX_ENTRIES:
        raise OverLimit(f"A workspace may hold {MAX_ENTRIES} files and folders at most.")
    if total_bytes > MAX_TOTAL_BYTES:
        raise OverLimit(f"A workspace may hold {MAX_TOTAL_BYTES // 2**20} MB at most.")
    if file_bytes > MAX_FILE_BYTES:
        raise OverLimit(f"A file may hold {MAX_FILE_BYTES // 2**20} MB at most.")
    if len(path.encode()) > MAX_PATH_BYTES or path.count("/") > MAX_DEPTH:
        raise OverLimit(f"A path may be {MAX_DEPTH} folders deep and {MAX_PATH_BYTES} bytes long.")


def _open(name: str, flags: int, folder: int, needed: int) -> int:
    """Open an entry, first giving its owner back the `needed` permissions if they are gone."""
    try:
        return os.open(name, flags, dir_fd=folder)
    except PermissionError:
        handle = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
        try:
            os.chmod(f"/proc/self/fd/{handle}", os.fstat(handle).st_mode & 0o777 | needed)
        finally:
            os.close(handle)
        return os.open(name, flags, dir_fd=folder)


class Scan:
    """A folder's tree, with the content of every file that `known` and `stamps` do not vouch for.

    Sockets, pipes and devices cannot be recorded, and are removed.
    """

    def __init__(self, root: Path, known: Tree, stamps: Stamps) -> None:
        self.tree: Tree = {}
        self.stamps: Stamps = {}
        self.blobs = Blobs()
        self._known, self._old_stamps = known, stamps
        self._bytes = 0
        self._settled = time.time_ns() - _TICK_NS
        top = os.open(root, _FOLDER)
        try:
            for name in ROOTS:
                self._descend(top, name, name)
        finally:
            os.close(top)

    def _descend(self, parent: int, name: str, path: str) -> None:
        folder = _open(name, _FOLDER, parent, 0o500)
        try:
            mode = os.fstat(folder).st_mode & 0o777
            wanted = 0o755 if path in ROOTS else mode | 0o500
            if mode != wanted:
                os.fchmod(folder, wanted)
            if path not in ROOTS:
                self.tree[path] = Entry("folder", wanted)
            known, old_stamps = self._known, self._old_stamps
            for child in os.listdir(folder):
                inner = f"{path}/{escape(child)}"
                try:
                    found = os.lstat(child, dir_fd=folder)
                    stamp = found.st_ino, found.st_size, found.st_ctime_ns
                    self._bytes += found.st_size if stat.S_ISREG(found.st_mode) else 0
                    if old_stamps.get(inner) == stamp and inner in known:
                        self.tree[inner], self.stamps[inner] = known[inner], stamp
                    else:
                        check_limits(len(self.tree) + 1, self._bytes, found.st_size, inner)
                        self._read(folder, child, inner, found)
                except OSError as error:
                    if error.errno not in _REPLACED:
                        raise
            check_limits(len(self.tree), self._bytes, 0, path)
        finally:
            os.close(folder)

    def _read(self, folder: int, name: str, path: str, found: os.stat_result) -> None:
        if stat.S_ISDIR(found.st_mode):
            self._descend(folder, name, path)
            return
        if stat.S_ISLNK(found.st_mode):
            target = os.fsencode(os.readlink(name, dir_fd=folder))
            self.tree[path] = Entry("link", 0o777, self.blobs.add(target), len(target))
        elif stat.S_ISREG(found.st_mode):
            with open(_open(name, _FILE, folder, 0o400), "rb") as file:
                data = file.read(found.st_size) or b""
            mode = found.st_mode & 0o777 | 0o400
            self.tree[path] = Entry("file", mode, self.blobs.add(data), len(data))
        else:
            with suppress(PermissionError):
                os.unlink(name, dir_fd=folder)
            return
        if found.st_ctime_ns < self._settled:
            self.stamps[path] = found.st_ino, found.st_size, found.st_ctime_ns


def difference(old: Tree, new: Tree) -> Changes:
    if old == new:
        return {}
    changes: Changes = dict.fromkeys(old.keys() - new.keys())
    changes.update((path, entry) for path, entry in new.items() if old.get(path) != entry)
    return dict(sorted(changes.items()))


def check_tree(tree: Tree, paths: Changes) -> None:
    """Refuse entries that would be written outside the roots or through a link.

    A bundle's trees are a stranger's.
    """
    for path in paths.keys() & tree.keys():
        parts = unescape(path).split("/")
        parent = tree.get(path.rpartition("/")[0])
        if (
            escape("/".join(parts)) != path
            or parts[0] not in ROOTS
            or any(part in ("", ".", "..") or "\0" in part for part in parts)
            or not (len(parts) == 2 or (parent and parent.kind == "folder"))
        ):
            raise Invalid(f"The recorded path {path[:200]!r} is not inside a recorded folder.")
        check_limits(0, 0, tree[path].size, path)
    # Grading adds a few files, and a workspace filled to the brim must not escape it by that.
    check_limits(len(tree) // 2, sum(entry.size for entry in tree.values()) // 2, 0, "")


def restore(root: Path, present: Tree, wanted: Tree, fetch: Fetch) -> None:
    """Turn a folder that holds `present` into one that holds `wanted`. Nothing may be running."""
    changes = difference(present, wanted)
    check_tree(wanted, changes)

    def on_disk(path: str) -> str:
        return f"{root}/{unescape(path)}"

    def is_folder(tree: Tree, path: str) -> bool:
        return path in tree and tree[path].kind == "folder"

    touched = {path.rpartition("/")[0] for path in changes} | changes.keys()
    for path in touched:
        if is_folder(present, path):
            os.chmod(on_disk(path), 0o700)
    for path in reversed(changes):
        if path in present and not (is_folder(present, path) and is_folder(wanted, path)):
            (os.rmdir if is_folder(present, path) else os.unlink)(on_disk(path))
    by_content = defaultdict(list)
    for path, entry in changes.items():
        if entry and entry.kind != "folder":
            by_content[entry.digest].append(path)
        elif entry and not is_folder(present, path):
            os.mkdir(on_disk(path), 0o700)
            hand_over(on_disk(path))
    for name, data in fetch(list(by_content)):
        for path in by_content.pop(name):
            if wanted[path].kind == "link":
                os.symlink(data, on_disk(path))
            else:
                with open(on_disk(path), "xb") as file:
                    file.write(data)
                    os.fchmod(file.fileno(), wanted[path].mode & 0o777)
            hand_over(on_disk(path))
    for paths in by_content.values():
        raise NotFound(f"The content of {paths[0]} was erased or left out.")
    for path in touched:
        if is_folder(wanted, path):
            os.chmod(on_disk(path), wanted[path].mode & 0o777 | 0o500)


def wipe(folder: Path) -> None:
    """Remove a folder, whatever depth and permissions a participant left in it."""
    if subprocess.run(["rm", "-rf", folder], capture_output=True, check=False).returncode:
        subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True, check=False)
        done = subprocess.run(["rm", "-rf", folder], capture_output=True, text=True, check=False)
        if done.returncode:
            raise HarnessFault(f"Could not remove {folder}: {done.stderr[:300]}")


def overfull(folder: Path) -> bool:
    """Whether a folder that is being written has grown far past what could be recorded."""
    entries = size = 0
    try:
        for path, folders, files, descriptor in os.fwalk(folder):
            entries += len(folders) + len(files)
            for name in files:
                with suppress(OSError):
                    size += os.lstat(name, dir_fd=descriptor).st_blocks * 512
            deep = path.count("/") > 2 * MAX_DEPTH
            if deep or entries > MAX_ENTRIES * 1.2 or size > 2 * MAX_TOTAL_BYTES:
                return True
    except OSError:
        return False
    return False
