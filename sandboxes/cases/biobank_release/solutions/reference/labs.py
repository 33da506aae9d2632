"""Each laboratory's files as (barcode, analyte, date, text, unit), rejected runs left out."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterator
from pathlib import Path

NAMES = {"GLU": "glucose", "CREA": "creatinine", "CRP": "crp"}


def _ashby(paths: list[Path]) -> Iterator[tuple]:
    for path in paths:
        lines = path.read_text().splitlines()
        if path.suffix == ".csv":
            for row in csv.DictReader(lines):
                if row["flag"] != "HAEM":
                    name = NAMES[row["test"]]
                    yield row["barcode"], name, row["run_date"], row["result"], row["unit"]
            continue
        for line, following in zip(lines, [*lines[1:], ""]):
            kind, *fields = line.split("|")
            if kind == "S":
                barcode, day = fields[0], f"{fields[1][:4]}-{fields[1][4:6]}-{fields[1][6:]}"
            elif kind == "R" and following != "C|HAEM":
                yield barcode, NAMES[fields[0]], day, fields[1], fields[2]


def _noorder(paths: list[Path]) -> Iterator[tuple]:
    for path in paths:
        for row in csv.DictReader(path.read_text().splitlines(), delimiter=";"):
            barcode, (first, second, year) = row.pop("Monster"), row.pop("Datum").split(".")
            month = path.stem[-2:]  # settles which way round the date was typed
            day = f"{year}-{month}-{first if second == month else second}"
            for column, text in row.items():
                if text not in ("", "n.b."):
                    code, unit = column.split()
                    yield barcode, NAMES[code], day, text.replace(",", "."), unit.strip("()")


def _kestrel(paths: list[Path]) -> Iterator[tuple]:
    rows = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    current = {row["result_id"]: row for row in sorted(rows, key=lambda row: row["version"])}
    for row in current.values():
        if row["status"] != "void":
            yield row["specimen"], row["analyte"], row["analysed"], row["value"], row["unit"]


def read(folder: str) -> Iterator[tuple]:
    for lab, reader in (("ashby", _ashby), ("noorder", _noorder), ("kestrel", _kestrel)):
        for barcode, *rest in reader(sorted(Path(folder, "labs").glob(f"{lab}_*"))):
            yield lab, barcode.split("-")[0].strip().zfill(8), *rest
