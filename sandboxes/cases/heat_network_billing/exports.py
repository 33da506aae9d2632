"""A quarter as the billing job receives it: registers, and three suppliers' untidy read files."""

from __future__ import annotations

import random
from datetime import date
from pathlib import Path
from typing import Any

from world import DAYS, P, Quarter

import casekit


def _row(supplier: str, serial: int, day: date, kwh: int, good: bool) -> dict[str, Any]:
    if supplier == "kestrel.csv":
        return {"meter": serial, "read_on": day, "kwh": kwh, "status": "OK" if good else "ERR"}
    if supplier == "varmdata.txt":
        return {
            "Nr": f"{serial:010d}",
            "Dato": day.strftime("%d.%m.%Y"),
            "MWh": f"{kwh / 1000:.3f}".replace(".", ","),
            "Info": 0 if good else 8,
        }
    return {
        "device": f"OX-{serial:X}",
        "day_ending": date.fromordinal(day.toordinal() - 1).isoformat(),
        "energy_gj": round(kwh * 0.0036, 4),
        "alarms": [] if good else ["SENSOR"],
    }


def _write_reads(folder: Path, made: Quarter, rng: random.Random, oxbow_share: float) -> None:
    files: dict[tuple[int, str], list[dict[str, Any]]] = {}
    for meter in made.meters:
        supplier = rng.choice(["kestrel.csv"] * 3 + ["varmdata.txt"])
        if rng.random() < oxbow_share:
            supplier = "oxbow.jsonl"
        held = 0
        in_kwh_from = rng.randint(20, DAYS) if rng.random() < 0.3 * made.faults else DAYS + 1
        for day, fate in meter["fates"].items():
            true = meter["counts"][day]
            if fate == "good":
                held = true
            off = true + rng.choice([-1, 1]) * rng.randint(8, 22)
            values = {
                "good": [true] * (1 + (rng.random() < P["repeat_share"])),
                "lost": [],
                "flagged": [off + 400],
                "zero": [0],
                "garbled": [true + rng.randint(4000, 9000)],
                "frozen": [held],
                "resent": [true, off] if P["resend_wins"] == "first" else [off, true],
            }[fate]
            for delay, value in enumerate(values):
                shown = value % 10 ** meter["digits"]
                row = _row(supplier, meter["radio"], made.day(day), shown, fate != "flagged")
                if "MWh" in row and day >= in_kwh_from:
                    row["MWh"] = shown
                files.setdefault((day // 7 + 1 + delay, supplier), []).append(row)
    for (delivery, supplier), rows in files.items():
        rng.shuffle(rows)
        path = folder / f"{delivery:02d}_{supplier}"
        if supplier == "oxbow.jsonl":
            casekit.write_jsonl(path, rows)
        else:
            casekit.write_csv(path, rows, "," if supplier == "kestrel.csv" else ";")


def _register(made: Quarter, meter: dict[str, Any]) -> dict[str, Any]:
    row = {name: meter[name] for name in ("serial", "flat", "batch", "digits")}
    for event, day in (("fitted", meter["first"]), ("removed", meter["last"])):
        happened = 0 < day < DAYS
        row[f"{event}_on"] = made.day(day) if happened else ""
        row[f"{event}_kwh"] = meter["counts"][day] % 10 ** meter["digits"] if happened else ""
    return row


def write(folder: Path, made: Quarter, oxbow_share: float) -> None:
    rng = casekit.rng(f"exports/{made.start}")
    accounts = [
        {
            "account": account["account"],
            "flat": account["flat"],
            "moved_in": made.day(account["first"] or -rng.randint(40, 3000)),
            "moved_out": made.day(account["last"]) if account["last"] < DAYS else "",
            "support": account["support"],
        }
        for account in made.accounts
    ]
    accounts += rng.sample(accounts, P["doubled_accounts"])
    rng.shuffle(accounts)
    casekit.write_csv(folder / "accounts.csv", accounts)
    casekit.write_csv(folder / "meters.csv", [_register(made, meter) for meter in made.meters])
    casekit.write_csv(
        folder / "weather.csv",
        [{"day": made.day(day), "degree_days": cold} for day, cold in enumerate(made.degree_days)],
    )
    tariffs = [{**tariff, "day": str(made.day(tariff["day"]))} for tariff in made.tariffs]
    casekit.write_json(
        folder / "quarter.json",
        {"start": str(made.start), "end": str(made.day(DAYS)), "tariffs": tariffs},
    )
    _write_reads(folder / "reads", made, rng, oxbow_share)
