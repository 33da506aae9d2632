import json
from pathlib import Path

from . import labs, registry

RANGES = json.loads(Path(__file__).with_name("ranges.json").read_text())


def build(folder):
    allowed = registry.releasable(folder)
    owners = {
        row["barcode"]: row["participant_id"]
        for row in registry.table(folder, "samples")
        if row["visit"] == "baseline" and row["participant_id"] in allowed
    }
    seen = {}
    for barcode, analyte, text in labs.read(folder):
        try:
            value = float(text)
        except ValueError:
            continue
        low, high = RANGES[analyte]
        if barcode in owners and low <= value <= high:
            seen.setdefault((owners[barcode], analyte), set()).add(value)
    rows = {}
    for (person, analyte), values in seen.items():
        if len(values) == 1:  # conflicting results are left for the statistician
            rows.setdefault(person, {"participant_id": person})[analyte] = values.pop()
    return [rows[person] for person in sorted(rows)]
