"""Finding a table in a CSV, XLSX or JSON Lines file, and giving its cells as text."""

import csv
import io
import json
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from fdeledger.errors import Invalid

MAX_TABLE_BYTES = 32 * 2**20
MAX_UNPACKED_BYTES = 128 * 2**20
MAX_ROWS = 100_000
MAX_COLUMNS = 500
HEADER_WITHIN_ROWS = 50

Grid = Iterator[tuple[int, Sequence[object]]]
# Says which of the needed columns a header lacks.
Lacks = Callable[[Sequence[str]], list[str]]


class Line(NamedTuple):
    """A row, numbered as its editor shows it, with each cell under its heading."""

    number: int
    cells: list[tuple[str, str]]


def _text(cell: object) -> str:
    if isinstance(cell, list):
        return json.dumps(cell)
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        cell = int(cell)
    plain = "" if cell is None else str(cell).replace("\ufeff", "").replace("\u200b", "")
    return " ".join(unicodedata.normalize("NFC", plain).split())


def _heading(cell: object) -> str:
    return re.sub(r"[\W_]+", "_", _text(cell).casefold()).strip("_")


def lines(name: str, data: bytes, lacks: Lacks) -> Iterator[Line]:
    """The rows below the header that are not blank."""
    if len(data) > MAX_TABLE_BYTES:
        raise Invalid(f"{name} is larger than the limit of {MAX_TABLE_BYTES // 2**20} MB.")
    if data.startswith(b"PK\x03\x04"):
        found = _workbook_lines(name, data, lacks)
    elif name.lower().endswith((".xls", ".xlsx", ".ods", ".numbers")):
        raise Invalid(f"{name} is not an XLSX workbook, or has a password. Save it as XLSX or CSV.")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            row = data.count(b"\n", 0, error.start) + 1
            raise Invalid(f"{name}, row {row}: this is not UTF-8. Save it as CSV UTF-8.") from None
        is_json = name.lower().endswith((".jsonl", ".ndjson")) or re.match(
            r'\s*(\[\s*)?\{\s*"', text
        )
        found = _json_lines(name, text, lacks) if is_json else _csv_lines(name, text, lacks)
    for count, line in enumerate(found, 1):
        if count > MAX_ROWS:
            raise Invalid(f"{name} has more than the limit of {MAX_ROWS:,} rows.")
        yield line


def _json_lines(name: str, text: str, lacks: Lacks) -> Iterator[Line]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.strip():
            continue
        try:
            row: Any = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise Invalid(f"{name}, row {number}: JSON Lines has one whole JSON object a line.")
        cells = [(_heading(key), _text(cell)) for key, cell in row.items()]
        if missing := lacks([heading for heading, _ in cells]):
            raise Invalid(f"{name}, row {number}: there is no {' and no '.join(missing)}.")
        yield Line(number, cells)


def _csv_lines(name: str, text: str, lacks: Lacks) -> Iterator[Line]:
    def grid(delimiter: str) -> Grid:
        # Lines that come before the header are a title, which need not be well-formed.
        source = enumerate(io.StringIO(text, newline=None), 1)
        start = 0
        for start, line in source:
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))
            yield start, cells
            if not lacks(list(map(_heading, cells))):
                break
        rest = (line for _, line in source)
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        number = start + 1
        try:
            for cells in reader:
                yield number, cells
                number = start + reader.line_num + 1
        except csv.Error as error:
            raise Invalid(f"{name}, row {number}: {error}. Is a quote left open?") from None

    return _under_header(name, {repr(delimiter): grid(delimiter) for delimiter in ",;\t|"}, lacks)


def _workbook_lines(name: str, data: bytes, lacks: Lacks) -> Iterator[Line]:
    import openpyxl

    def grid(sheet: Any) -> Grid:
        sheet.reset_dimensions()  # some writers state them wrongly
        rows = sheet.iter_rows(values_only=True)
        for number, cells in enumerate(rows, 1):
            if number > 2**20:
                raise Invalid(f"{name}: the sheet {sheet.title!r} has too many rows.")
            yield number, cells

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise Invalid(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        yield from _under_header(name, {repr(sheet.title): grid(sheet) for sheet in shown}, lacks)
    except Invalid:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise Invalid(f"{name} cannot be read as an XLSX workbook: {error}.") from None


def _under_header(name: str, grids: dict[str, Grid], lacks: Lacks) -> Iterator[Line]:
    """The rows of the one grid that has a header: a workbook's sheet, or a way to split lines."""
    headers: dict[str, list[str]] = {}
    nearest, where = lacks([]), ""
    for label, grid in grids.items():
        for number, cells in islice(grid, HEADER_WITHIN_ROWS):
            headings = list(map(_heading, cells[:MAX_COLUMNS]))
            missing = lacks(headings)
            if not missing:
                headers[label] = headings
                break
            if len(missing) < len(nearest):
                nearest, where = missing, f", row {number}"
    if not headers:
        raise Invalid(f"{name}{where}: the header has no column {' and no '.join(nearest)}.")
    if len(headers) > 1:
        raise Invalid(f"{name} has results in {' and '.join(headers)}. Keep one table in the file.")
    ((label, header),) = headers.items()
    return _rows(name, header, grids[label])


def _rows(
    name: str, header: list[str], rows: Iterable[tuple[int, Sequence[object]]]
) -> Iterator[Line]:
    for number, row in rows:
        cells = list(map(_text, row))
        if any(cells[len(header) :]):
            raise Invalid(
                f"{name}, row {number}: there are more cells than the header's {len(header)}. "
                "Put quotes around a value that holds the separator, such as a decimal comma."
            )
        repeats_header = all(_heading(c) == h for c, h in zip(cells, header, strict=False))
        if any(cells) and not repeats_header:
            cells += [""] * (len(header) - len(cells))
            yield Line(number, list(zip(header, cells, strict=False)))
