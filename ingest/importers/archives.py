"""Run folders that arrive as a ZIP."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from fdeledger.errors import Invalid
from sandboxes.snapshot import MAX_DEPTH

MAX_MEMBERS = 200_000
MAX_UNPACKED_BYTES = 2**30


def holds_runs(file: IO[bytes]) -> bool:
    """Whether this is a ZIP, and not the kind that a workbook is."""
    try:
        with zipfile.ZipFile(file) as archive:
            return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False
    finally:
        file.seek(0)


def _extract(name: str, archive: zipfile.ZipFile, folder: Path) -> None:
    members = archive.infolist()
    if len(members) > MAX_MEMBERS or sum(one.file_size for one in members) > MAX_UNPACKED_BYTES:
        raise Invalid(
            f"{name} is over the limits of {MAX_MEMBERS:,} files and "
            f"{MAX_UNPACKED_BYTES // 2**20} MB unpacked. Import its runs in parts."
        )
    seen = set()
    for member in members:
        path = PurePosixPath(member.filename)
        if path.is_absolute() or ".." in path.parts or len(path.parts) > MAX_DEPTH or path in seen:
            raise Invalid(f"{name}: {member.filename[:200]!r} is unsafe as a path, or repeated.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Invalid(f"{name} uses a compression other than deflate. Make a plain ZIP.")
        seen.add(path)
        # `extract` makes no links, and stops at the size that the member states.
        written = Path(archive.extract(member, folder))
        if member.external_attr >> 16 & 0o100:
            written.chmod(0o755)


@contextmanager
def unpacked(name: str, file: IO[bytes]) -> Iterator[Path]:
    """The archive as a private folder. Errors name its members, not that folder."""
    with tempfile.TemporaryDirectory() as scratch:
        # Two deep, so that looking for keys beside the runs never leaves the scratch folder.
        folder = Path(scratch).resolve() / "archive" / "run"
        folder.mkdir(parents=True)
        try:
            with zipfile.ZipFile(file) as archive:
                _extract(name, archive, folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as bad:
            cause = bad.strerror if isinstance(bad, OSError) else bad
            raise Invalid(f"{name} cannot be unpacked: {cause}.") from None
        try:
            yield folder
        except Invalid as error:
            raise Invalid(str(error).replace(str(folder), name)) from None
