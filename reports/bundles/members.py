"""A bundle's members, from a ZIP file or a folder. Both are a stranger's: nothing is unpacked."""

import hashlib
import io
import os
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from fdeledger.errors import Tampered

from .layout import EXPORT

MAX_MEMBERS = 1_000_000
MAX_UNPACKED_BYTES = 16 * 2**30
MAX_LINE_BYTES = 64 * 2**20
MAX_TEXT_BYTES = 128 * 2**20
MAX_BLOB_BYTES = 2**30

# All that `zipfile` can raise on a damaged archive.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)
_UNSAFE = re.compile(r"^/|^[A-Za-z]:|(^|/)\.\.?(/|$)|//|[\\\x00-\x1f\ud800-\udfff]")


class _Entry(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes]]


def _refuse_unsafe(name: str) -> None:
    if _UNSAFE.search(name):
        raise Tampered(f"The member {name[:200]!r} has a path that is not safe to unpack.")


def _in_archive(archive: zipfile.ZipFile) -> Iterator[_Entry]:
    for info in archive.infolist():
        name = info.orig_filename
        _refuse_unsafe(name)
        if name != info.filename:
            raise Tampered(f"The member {name[:200]!r} has a second name.")
        if stat.S_ISLNK(info.external_attr >> 16):
            raise Tampered(f"The member {name[:200]!r} is a link.")
        # Only these two are unpacked a piece at a time.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Tampered(f"The member {name[:200]!r} is neither stored nor deflated.")
        if info.file_size or not name.endswith("/"):
            yield _Entry(name, info.file_size, partial(archive.open, info))


def _in_folder(root: Path) -> Iterator[_Entry]:
    folders = [root]
    while folders:
        for item in os.scandir(folders.pop()):
            path = Path(item.path)
            name = path.relative_to(root).as_posix()
            _refuse_unsafe(name)
            if item.is_dir(follow_symlinks=False):
                folders.append(path)
            elif item.is_file(follow_symlinks=False):
                yield _Entry(name, item.stat().st_size, partial(io.FileIO, path))
            else:
                raise Tampered(f"The member {name[:200]!r} is a link or a special file.")


class Members:
    """Remembers what has been read, so that what is left over can be named."""

    def __init__(self, entries: Iterable[_Entry]) -> None:
        self.ignored: list[str] = []
        found: dict[str, _Entry] = {}
        total = 0
        for count, entry in enumerate(entries, 1):
            total += entry.size
            if count > MAX_MEMBERS or total > MAX_UNPACKED_BYTES:
                raise Tampered(
                    f"The bundle is past the limit of {MAX_MEMBERS:,} members "
                    f"and {MAX_UNPACKED_BYTES // 2**30} GiB unpacked."
                )
            parts = entry.name.split("/")
            if parts[-1] == ".DS_Store" or "__MACOSX" in parts[:-1]:
                self.ignored.append(entry.name)
            elif found.setdefault(entry.name, entry) is not entry:
                raise Tampered(f"The member {entry.name[:200]!r} is in the bundle twice.")
        # Unpacking and packing again puts everything in one more folder.
        top = next(iter(found), "").partition("/")[0] + "/"
        wrapped = top + EXPORT in found and all(name.startswith(top) for name in found)
        self._entries = {name[len(top) * wrapped :]: entry for name, entry in found.items()}
        self.unread = set(self._entries)

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def under(self, folder: str) -> list[str]:
        return [name for name in self._entries if name.startswith(f"{folder}/")]

    @contextmanager
    def open(self, name: str) -> Iterator[io.BufferedIOBase]:
        if name not in self._entries:
            raise Tampered(f"The bundle lacks {name[:200]}.")
        self.unread.discard(name)
        try:
            with self._entries[name].open() as file:
                yield io.BufferedReader(file)  # type: ignore[type-var]
        except _DAMAGE as error:
            raise Tampered(f"The member {name} is damaged: {error}.") from None

    def read(self, name: str, limit: int) -> bytes:
        with self.open(name) as file:
            if self._entries[name].size > limit:
                raise Tampered(f"The member {name} is past its limit of {limit:,} bytes.")
            return file.read(self._entries[name].size + 1)

    def digest(self, name: str) -> str:
        with self.open(name) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def lines(self, name: str, limit: int = MAX_LINE_BYTES) -> Iterator[bytes]:
        with self.open(name) as file:
            while line := file.readline(limit + 1):
                if not line.endswith(b"\n"):
                    raise Tampered(f"A line of {name} is cut short, or is past {limit:,} bytes.")
                yield line[:-1]


@contextmanager
def open_members(path: Path) -> Iterator[Members]:
    if path.is_dir():
        yield Members(_in_folder(path))
        return
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
        except _DAMAGE as error:
            raise Tampered(f"{path} is not a whole ZIP file: {error}.") from None
        yield Members(_in_archive(archive))
