"""Build the release: resolve people, apply consent, then settle one value per analyte."""

from __future__ import annotations

import json
import math
from pathlib import Path

from . import labs
from .registry import table

RULES = json.loads(Path(__file__).with_name("rules.json").read_text())
FROM_MG_DL = {"glucose": 1 / 18.016, "creatinine": 88.42, "crp": 10.0}
LIMIT_SHARE = {"by_two": 0.5, "by_root_two": math.sqrt(0.5), "by_one": 1.0}


def _follow(links: dict[str, str], key: str) -> str:
    while key in links:
        key = links[key]
    return key


def _eligible(folder: str, merges: dict[str, str]) -> set[str]:
    consents = sorted(table(folder, "consents"), key=lambda row: row["signed"])
    latest = {_follow(merges, row["participant_id"]): row for row in consents}
    return {
        person
        for person, row in latest.items()
        if row["external_use"] == "Y" or row["form"] in RULES["covered_forms"]
    } - {
        _follow(merges, row["participant_id"])
        for row in table(folder, "withdrawals")
        if row["code"] != RULES["keep_code"]
    }


def _value(lab: str, analyte: str, day: str, text: str, unit: str) -> float | None:
    switched = (lab, analyte) == ("noorder", RULES["switch_analyte"])
    value = float(text.lstrip("<"))
    mislabelled = {"glucose": value > 30, "creatinine": value < 10}.get(analyte)
    if unit == "mg/dL" or mislabelled or (switched and day >= RULES["switch_date"]):
        value *= FROM_MG_DL[analyte]
    if text.startswith("<"):
        return value * LIMIT_SHARE[RULES["limit_rule"]] if RULES["limit_rule"] else None
    drifted = (lab, analyte) == (RULES["drift_lab"], RULES["drift_analyte"])
    if drifted and RULES["drift_from"] <= day <= RULES["drift_to"]:
        value /= RULES["drift_factor"]
    if (lab, analyte) == (RULES["jaffe_lab"], "creatinine") and day < RULES["jaffe_until"]:
        value -= RULES["jaffe_offset"]
    return value


def _minutes(time: str) -> int:
    return int(time[:2]) * 60 + int(time[3:])


def _spoiled(sample: dict[str, str], analyte: str, day: str) -> bool:
    thawed = (sample["freezer"], analyte) == (RULES["thaw_freezer"], RULES["thaw_analyte"])
    stood = _minutes(sample["spun"]) - _minutes(sample["drawn"]) > RULES["bench_minutes"]
    return (thawed and day >= RULES["thaw_date"]) or (stood and analyte == "glucose")


def build(folder: str) -> list[dict]:
    merges = {row["retired_id"]: row["kept_id"] for row in table(folder, "merges")}
    relabels = {row["new_barcode"]: row["old_barcode"] for row in table(folder, "relabels")}
    samples = {row["barcode"]: row for row in table(folder, "samples")}
    by_digits = {"".join(sorted(barcode)): barcode for barcode in [*samples, *relabels]}
    eligible = _eligible(folder, merges)
    runs: dict[tuple[str, str], dict[str, float]] = {}
    for lab, barcode, analyte, day, text, unit in labs.read(folder):
        sample = samples[_follow(relabels, by_digits["".join(sorted(barcode))])]
        person = _follow(merges, sample["participant_id"])
        value = None if _spoiled(sample, analyte, day) else _value(lab, analyte, day, text, unit)
        if person in eligible and sample["visit"] == "baseline" and value is not None:
            runs.setdefault((person, analyte), {})[day] = value
    rows: dict[str, dict] = {}
    for (person, analyte), by_day in sorted(runs.items()):
        if len(by_day) > 1 and not RULES["rerun_rule"]:
            continue
        rows.setdefault(person, {"participant_id": person})[analyte] = {
            "use_latest": by_day[max(by_day)],
            "use_earliest": by_day[min(by_day)],
            "use_mean": math.fsum(by_day.values()) / len(by_day),
        }[RULES["rerun_rule"] or "use_latest"]
    return list(rows.values())
