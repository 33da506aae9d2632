"""How one file is shown: in the editor, as a document, or as a table."""

import csv
import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from django.utils.safestring import SafeString
from pydantic import Field, ValidationError

from fdeledger.engagement.base import Frozen
from fdeledger.errors import Invalid
from sandboxes import paths
from sandboxes.backends import backend
from sandboxes.box import Box
from sandboxes.journal import Journal
from sandboxes.supervise import supervise

from ..runs import workspace
from . import prose
from .files import MAX_TEXT_BYTES

ROWS = 100
MAX_COLUMNS = 100
MAX_CELL_CHARACTERS = 300
MAX_DATA_BYTES = 24 * 2**20
MAX_DOCUMENT_BYTES = 100_000
QUERY_SECONDS = 15
_SQLITE = b"SQLite format 3\0"


class Wanted(Frozen):
    path: str = Field(max_length=4096)
    source: bool = False  # the text itself, in place of a table or a document
    page: int = Field(1, ge=1, le=1_000_000)
    find: str = Field("", max_length=200)
    sql: str = Field("", max_length=20_000)


class Grid(Frozen):
    """One page of rows. A cell is None where the database has NULL."""

    columns: list[str] = Field(default_factory=list)
    rows: list[list[str | None]] = Field(default_factory=list)
    more: bool = False
    total: int | None = None
    tables: list[tuple[str, str]] = Field(default_factory=list)  # a name, and its query
    sql: str = ""
    error: str | None = None


class Shown(NamedTuple):
    kind: Literal["text", "document", "csv", "sqlite", "other"]
    read_only: bool
    has_two_views: bool = False
    document: SafeString | None = None
    grid: Grid | None = None
    remark: str | None = None


def _cells(row: Iterable[str]) -> list[str]:
    cut = MAX_CELL_CHARACTERS
    return [cell[:cut] + "…" * (len(cell) > cut) for cell in list(row)[:MAX_COLUMNS]]


def read_csv(data: bytes, page: int = 1, find: str = "") -> Grid:
    text = data.decode("utf-8-sig", errors="replace")
    opening = text[:2000]
    header = opening.partition("\n")[0]
    delimiter = max(",;\t|", key=lambda mark: (header.count(mark), opening.count(mark)))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    filled, find = filter(None, reader), find.casefold()
    rows, total = [], 0
    try:
        columns = _cells(next(filled, ()))
        for row in filled:
            if not find or any(find in cell.casefold() for cell in row):
                if total // ROWS == page - 1:
                    rows.append(_cells(row))
                total += 1
    except csv.Error as error:
        return Grid(error=f"Line {reader.line_num} cannot be read as CSV: {error}.")
    width = max(map(len, [columns, *rows]))
    columns += [""] * (width - len(columns))
    return Grid(columns=columns, rows=rows, more=total > page * ROWS, total=total)


def query_sqlite(database: bytes, log: bytes, sql: str, page: int = 1) -> Grid:
    """Query a copy, in a sandbox: both the file and the query are the participant's."""
    script = (Path(__file__).parent / "sqlite_query.py").read_text()
    request = {
        "size": len(database),
        "sql": sql,
        "skip": (page - 1) * ROWS,
        "rows": ROWS,
        "columns": MAX_COLUMNS,
        "characters": MAX_CELL_CHARACTERS,
    }
    ended = supervise(
        backend().start(Box(["python3", "-I", "-c", script], [], cwd="/")),
        seconds=QUERY_SECONDS,
        stdin=json.dumps(request).encode() + b"\n" + database + log,
        keep_stdout=MAX_DATA_BYTES,
    )
    if ended.outcome != "exited":
        limit = ended.outcome.replace("_", " ")
        return Grid(sql=sql, error=f"The query passed its {limit}. Use the terminal for it.")
    try:
        return Grid.model_validate_json(ended.stdout.kept())
    except ValidationError:
        return Grid(sql=sql, error="The database cannot be read. Try it in the terminal.")


def _is_text(data: bytes) -> bool:
    return b"\0" not in data and data.decode(errors="replace").encode() == data


def show(journal: Journal, wanted: Wanted) -> Shown:
    path, files = wanted.path, journal.run.files
    recorded = paths.WORKSPACE + paths.escape(path)
    entry, read_only = files.get(recorded), paths.is_read_only(recorded)
    if entry and entry.kind == "link":
        return Shown("other", read_only, remark=f"This is a link to {journal.text(entry.digest)}.")
    if entry and entry.size > MAX_DATA_BYTES:
        return Shown("other", read_only, remark="It is too large to show here. Use the terminal.")
    data, suffix = workspace.read_file(journal, path), Path(path).suffix.lower()
    if data.startswith(_SQLITE):
        log = files.get(f"{recorded}-wal")  # holds what was committed last
        if log and log.size > MAX_DATA_BYTES:
            raise Invalid("Its write-ahead log is too large to read here. Use the terminal.")
        pending = journal.blob(log.digest) if log and log.kind == "file" else b""
        return Shown("sqlite", read_only, grid=query_sqlite(data, pending, wanted.sql, wanted.page))
    fits = len(data) <= MAX_TEXT_BYTES and _is_text(data)
    is_table = suffix in (".csv", ".tsv")
    is_document = suffix == ".md" and read_only and fits and len(data) <= MAX_DOCUMENT_BYTES
    if fits and (wanted.source or not (is_table or is_document)):
        return Shown("text", read_only, is_table or is_document)
    if is_table:
        return Shown("csv", read_only, fits, grid=read_csv(data, wanted.page, wanted.find))
    if is_document:
        return Shown("document", read_only, True, prose.render(data.decode("utf-8-sig")))
    remark = "The editor takes UTF-8 text of up to 1 MB. Use the terminal, or download it."
    return Shown("other", read_only, remark=remark)
