import csv
import json
from pathlib import Path

NAMES = {"GLU": "glucose", "CREA": "creatinine", "CRP": "crp"}


def ashby(lines):
    for row in csv.DictReader(lines):
        if not row["flag"]:
            yield row["barcode"], NAMES[row["test"]], row["result"]


def noorder(lines):
    for row in csv.DictReader(lines, delimiter=";"):
        for column, text in row.items():
            code = column.split()[0]
            if code in NAMES:
                yield row["Monster"], NAMES[code], text.replace(",", ".")


def kestrel(lines):
    for line in lines:
        row = json.loads(line)
        if row["status"] == "final" and row["unit"] != "mg/dL":
            yield row["specimen"], row["analyte"], row["value"]


def read(folder):
    for pattern, reader in (("ashby*.csv", ashby), ("noorder*", noorder), ("kestrel*", kestrel)):
        for path in sorted(Path(folder, "labs").glob(pattern)):
            yield from reader(path.read_text().splitlines())
