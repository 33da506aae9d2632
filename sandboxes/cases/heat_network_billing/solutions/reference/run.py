"""python -m billing.run QUARTER_FOLDER BILLS_CSV"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from . import rating, reads
from .files import table, write_bills

RULES = json.loads(Path(__file__).with_name("rules.json").read_text())


def bills(folder: Path) -> Iterator[dict[str, Any]]:
    quarter = json.loads((folder / "quarter.json").read_text())
    start = date.fromisoformat(quarter["start"])

    def offset(day: str) -> int:
        return max(0, (date.fromisoformat(day) - start).days)

    def span(opened: str, closed: str) -> dict[str, int]:
        return {
            "first": offset(opened or quarter["start"]),
            "last": offset(closed or quarter["end"]),
        }

    tariffs = [{**tariff, "day": offset(tariff["day"])} for tariff in quarter["tariffs"]]
    weight = rating.weights([float(r["degree_days"]) for r in table(folder / "weather.csv")], RULES)
    series = reads.load(folder / "reads", start, RULES["resend_wins"])
    flats: dict[str, list[dict[str, Any]]] = {}
    register = table(folder / "meters.csv")
    replaced = {row["flat"]: int(row["serial"]) for row in register if row["removed_on"]}
    for row in register:
        meter = {**row, **span(row["fitted_on"], row["removed_on"])}
        # A new meter's radio may go on giving the serial of the one that it replaced.
        heard = {
            **series.get(replaced.get(row["flat"], 0), {}),
            **series.get(int(row["serial"]), {}),
        }
        known = {day: kwh for day, kwh in heard.items() if meter["first"] <= day <= meter["last"]}
        for event in ("fitted", "removed"):
            if row[f"{event}_on"]:
                known[offset(row[f"{event}_on"])] = int(row[f"{event}_kwh"])
        meter["points"] = reads.unwound(known, int(row["digits"]))
        flats.setdefault(row["flat"], []).append(meter)
    for name, row in {row["account"]: row for row in table(folder / "accounts.csv")}.items():
        account = {**row, **span(row["moved_in"], row["moved_out"])}
        yield {
            "account": name,
            "pence": rating.bill(account, flats[row["flat"]], tariffs, weight, RULES),
            "status": "hold" if row["support"] and RULES["hold_supported"] else "issue",
        }


if __name__ == "__main__":
    write_bills(sys.argv[2], bills(Path(sys.argv[1])))
