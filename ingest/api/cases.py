"""Listing cases, and uploading one's own."""

import io
import stat
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from fdeledger.accounts import PLAYERS, STAFF
from fdeledger.api.base import ApiView, operation
from fdeledger.api.paging import Page, Paging
from fdeledger.errors import Invalid
from sandboxes.case import MAX_CASE_BYTES, MAX_CASE_FILES, Case

from .. import own_cases
from ..runs import access, offers

MAX_UPLOAD_BYTES = 64 * 2**20
_MAX_DEPTH = 64
# All that `zipfile` raises for a damaged, encrypted or contradictory archive.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def _unpack(archive: zipfile.ZipFile, into: Path) -> None:
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    if len(entries) > MAX_CASE_FILES or sum(one.file_size for one in entries) > MAX_CASE_BYTES:
        raise Invalid(f"A case holds {MAX_CASE_FILES} files and {MAX_CASE_BYTES >> 20} MB at most.")
    for entry in entries:
        path, mode = PurePosixPath(entry.filename), entry.external_attr >> 16
        plain = not (path.is_absolute() or ".." in path.parts or stat.S_ISLNK(mode))
        if not plain or not 0 < len(path.parts) <= _MAX_DEPTH:
            raise Invalid(f"{entry.filename[:200]!r} is not a plain file inside the case's folder.")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Only these are inflated a bounded piece at a time.
            raise Invalid(f"{entry.filename[:200]!r} must be stored or deflated, as `zip` does.")
        if (into / path).exists():
            raise Invalid(f"{entry.filename[:200]!r} is in the ZIP file twice.")
        Path(archive.extract(entry, into)).chmod(0o700 if mode & stat.S_IXUSR else 0o600)


def read_zipped_case(data: bytes) -> Case:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                _unpack(archive, Path(scratch))
        except _UNREADABLE as error:
            cause = getattr(error, "strerror", None) or error
            raise Invalid(f"This cannot be read as a ZIP file: {cause}.") from None
        found = list(Path(scratch).glob("*/engagement.json"))
        if len(found) != 1:
            raise Invalid(
                "The ZIP file must hold one folder, named for the case, with engagement.json in "
                "it. Make it with: zip -r my_case.zip my_case"
            )
        return Case.from_folder(found[0].parent)


class Cases(ApiView):
    @operation(PLAYERS)
    def get(self, query: Paging) -> Page[offers.CaseOffer]:
        """The cases that you may rehearse on. Auditors and administrators get every case."""
        return offers.list_cases(self.principal, query)

    @operation(STAFF, status=201, max_bytes=MAX_UPLOAD_BYTES)
    def post(self, body: bytes) -> own_cases.OwnCase:
        """Validate and store a case, sent as a ZIP of its folder. This can take minutes."""
        return own_cases.add(access.caller(self.principal), read_zipped_case(body), self.key)
