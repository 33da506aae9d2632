"""The cohort as it really is, and the release that it ought to give."""

from __future__ import annotations

import math
import random
from datetime import date, timedelta
from typing import Any, NamedTuple

import casekit

ANALYTES = ("glucose", "creatinine", "crp")
LABS = ("ashby", "noorder", "kestrel")
PER_MG_DL = {"glucose": 1 / 18.016, "creatinine": 88.42, "crp": 10.0}
SI_UNIT = {"glucose": "mmol/L", "creatinine": "umol/L", "crp": "mg/L"}
DIVISOR = {"by_two": 2.0, "by_root_two": math.sqrt(2), "by_one": 1.0}
RANGE = {"glucose": (3.6, 11.5), "creatinine": (45, 150), "crp": (1.2, 24)}


class Run(NamedTuple):
    """One measurement, as its laboratory reports it."""

    lab: str
    barcode: str
    analyte: str
    day: str
    text: str
    unit: str
    spoiled: bool


class Person(NamedTuple):
    ids: list[str]  # the surviving id first
    barred: str  # why they may not be released, if so
    legacy: bool
    values: dict[str, float]
    facts: set[str]


def _day(offset: int) -> str:
    return (date(2026, 1, 1) + timedelta(offset)).isoformat()


def _time(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


class Cohort:
    def __init__(self, purpose: str, size: int) -> None:
        self.params = casekit.params()
        self.rng: random.Random = casekit.rng(purpose)
        self.slips = 0.025 if purpose == "history" else 0.08  # the chance of each clerical fault
        self.people: list[Person] = []
        self.runs: list[Run] = []
        self.registry: dict[str, list[dict[str, Any]]] = {
            name: [] for name in ("consents", "withdrawals", "merges", "samples", "relabels")
        }
        self._ids = [f"HM{n}" for n in self.rng.sample(range(10000, 99999), size * 3)]
        self._barcodes = [f"{n:08d}" for n in self.rng.sample(range(10**6, 2 * 10**7), size * 8)]
        # No two barcodes have the same digits, so that a swapped pair has only one explanation.
        self._barcodes = list({"".join(sorted(code)): code for code in self._barcodes}.values())
        for number in range(size):
            self._enrol(number)
        self.people.sort(key=lambda person: person.ids)
        for rows in self.registry.values():
            self.rng.shuffle(rows)

    def _enrol(self, number: int) -> None:
        rng, rules = self.rng, self.params
        ids = [self._ids.pop() for _ in range({0: 2, 1: 2, 2: 3}.get(number % 23, 1))]
        for kept, retired in zip(ids, ids[1:]):
            self.registry["merges"].append({"retired_id": retired, "kept_id": kept})
        forms = [rng.choice(["F1", "F2", "F3", "F3", "F3"])]
        if rng.random() < 0.15:
            forms.append("F3")
        for again, form in enumerate(forms):
            answer = rng.choice("YYYYYYN") if form == "F3" else ""
            year = 2025 if again else {"F1": 2014, "F2": 2018, "F3": 2022}[form]
            self.registry["consents"].append(
                {
                    "participant_id": rng.choice(ids),
                    "form": form,
                    "signed": f"{year}-{rng.randint(1, 12):02d}-{rng.randint(1, 28):02d}",
                    "external_use": answer,
                }
            )
        legacy = form != "F3"
        covered = form in rules["covered_forms"] if legacy else answer == "Y"
        barred = "" if covered else "no consent for this use"
        facts = {"F_legacy_forms", "F_legacy_signoff"} if legacy else set()
        if number % 5 == 0:
            facts.add("F_withdrawal_codes")
            codes = [rng.choice([rules["keep_code"], rules["keep_code"], "WA", "WB", "WC"])]
            codes += rng.sample(["WA", "WB", "WC"], rng.random() < 0.2)
            for code in codes:
                self.registry["withdrawals"].append(
                    {"participant_id": ids[-1], "code": code, "logged": _day(rng.randint(0, 190))}
                )
                if code != rules["keep_code"]:
                    barred = "withdrew"
        values = self._sample(rng.choice(ids), "baseline", facts)
        if rng.random() < 0.15:
            self._sample(ids[0], "follow-up", set())
        self.people.append(Person(ids, barred, legacy, {} if barred else values, facts))

    def _sample(self, owner: str, visit: str, facts: set[str]) -> dict[str, float]:
        rng, rules = self.rng, self.params
        barcode, freezer = self._barcodes.pop(), f"FZ{rng.randint(1, 4)}"
        drawn = rng.randrange(8 * 60, 12 * 60)
        wait = rng.randint(15, 80) if rng.random() < 0.7 else rng.randint(81, 420)
        stood = wait > rules["bench_minutes"]
        self.registry["samples"].append(
            {
                "barcode": barcode,
                "participant_id": owner,
                "visit": visit,
                "drawn": _time(drawn),
                "spun": _time(drawn + wait),
                "freezer": freezer,
            }
        )
        for chance in (0.1, 5 * self.slips):
            if rng.random() >= chance:
                break
            old, barcode = barcode, self._barcodes.pop()
            self.registry["relabels"].append({"old_barcode": old, "new_barcode": barcode})
        if rng.random() < self.slips:
            at = rng.randint(2, 6)
            barcode = barcode[:at] + barcode[at + 1] + barcode[at] + barcode[at + 2 :]
        lab, first = rng.choice(LABS), rng.randint(4, 160)
        values = {}
        for analyte in ANALYTES:
            level = rng.uniform(*RANGE[analyte])
            decayed = stood and analyte == "glucose"
            level *= 0.7 if decayed else 1
            below = analyte == "crp" and rng.random() < 0.3
            count = 1 if below else rng.choices([1, 2, 3], [80, 14, 6])[0]
            valid = []
            for repeat in range(count):
                day = _day(first + 9 * repeat)
                reading = None if below else level * (1 + repeat * rng.choice([-0.07, 0.08]))
                value = self._measure(lab, barcode, analyte, day, reading, facts)
                thawed = (freezer, analyte) == (rules["thaw_freezer"], rules["thaw_analyte"])
                if thawed and day >= rules["thaw_date"]:
                    facts.add("F_freezer")
                elif decayed:
                    facts.add("F_bench_time")
                elif value is not None:
                    valid.append(value)
            if len(valid) > 1:
                facts.add("F_reruns")
            if valid:
                values[analyte] = {
                    "use_latest": valid[-1],
                    "use_earliest": valid[0],
                    "use_mean": math.fsum(valid) / len(valid),
                }[rules["rerun_rule"]]
        return values

    def _measure(
        self, lab: str, barcode: str, analyte: str, day: str, level: float | None, facts: set[str]
    ) -> float | None:
        """Record a run, and give its true value unless the laboratory rejected it."""
        rules = self.params
        mass = lab == "kestrel" and self.rng.random() < 0.5
        silent = (lab, analyte) == ("noorder", rules["switch_analyte"])
        mass = mass or (silent and day >= rules["switch_date"])
        mislabelled = lab != "noorder" and analyte != "crp" and self.rng.random() < 1.5 * self.slips
        mass = mass or mislabelled
        scale = PER_MG_DL[analyte] if mass else 1.0
        if level is None:
            facts.add("F_below_limit")
            limit = {"ashby": 0.6, "noorder": 1.0, "kestrel": 0.8}[lab]
            text, value = f"<{limit / scale:g}", limit / DIVISOR[rules["limit_rule"]]
        else:
            drifted = (lab, analyte) == (rules["drift_lab"], rules["drift_analyte"])
            if drifted and rules["drift_from"] <= day <= rules["drift_to"]:
                facts.add("F_calibration")
                scale /= rules["drift_factor"]
            offset = 0
            if (lab, analyte) == (rules["jaffe_lab"], "creatinine") and day < rules["jaffe_until"]:
                facts.add("F_method")
                offset = rules["jaffe_offset"]
            text = f"{(level + offset) / scale:.4g}"
            value = float(text) * scale - offset
        spoiled = lab != "noorder" and self.rng.random() < 0.05
        unit = "mg/dL" if mass and not mislabelled else SI_UNIT[analyte]
        self.runs.append(Run(lab, barcode, analyte, day, text, unit, spoiled))
        return None if spoiled else value
