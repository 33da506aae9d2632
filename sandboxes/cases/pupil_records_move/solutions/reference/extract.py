"""Reads any Quillbook installation's export into one shape."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from datetime import date, timedelta
from pathlib import Path

Row = dict[str, str]
COLUMNS = {
    "Learner Ref": "pupil_no",
    "Given Name": "forename",
    "Family Name": "surname",
    "Born": "dob",
    "On Roll From": "admitted",
    "Off Roll From": "left",
    "File Type": "file",
    "Contact Ref": "contact_id",
    "Contact Name": "name",
    "Telephone": "phone",
    "PR": "parental",
    "Local Codes": "marks",
    "Last Edited": "updated",
}
DATES = ("dob", "admitted", "left", "updated")
CUT_OVER = "2027-02-13"
SPREADSHEET_EPOCH = date(1899, 12, 30)


def plain(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()


def schools(export: Path) -> list[str]:
    return sorted(path.name for path in export.iterdir() if path.is_dir())


def read(path: Path) -> list[Row]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        text = path.read_bytes().decode("cp1252")
    delimiter = ";" if ";" in text.partition("\n")[0] else ","
    rows = [
        {COLUMNS.get(key, key): value.strip() for key, value in row.items()}
        for row in csv.DictReader(io.StringIO(text), delimiter=delimiter)
    ]
    cells = [(row, key) for row in rows for key in DATES if "/" in row.get(key, "")]
    month_first = any(int(row[key].split("/")[1]) > 12 for row, key in cells)
    for row, key in cells:
        one, two, year = row[key].split("/")
        year = f"20{year[-2:]}"
        row[key] = f"{year}-{one}-{two}" if month_first else f"{year}-{two}-{one}"
    for row in rows:
        for key in DATES:
            if row.get(key, "").isdigit():
                row[key] = str(SPREADSHEET_EPOCH + timedelta(int(row[key])))
        if row.get("left", "") > CUT_OVER:
            row["left"] = ""
    return rows


def _number(text: str) -> str:
    return re.sub(r"\s", "", text).upper().replace("O", "0")


def table(export: Path, name: str) -> list[Row]:
    """One table, from every school."""
    return [
        {**row, "school": school, "pupil_no": _number(row["pupil_no"])}
        for school in schools(export)
        for row in read(export / school / f"{name}.csv")
    ]
