"""The revenue office's files: last summer's bookings and this month's, and how each one ended."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import Any

import world
from solutions.reference import risk

import casekit


def _write_period(ws: Path, name: str, nights: list[risk.Row], rules: dict[str, Any]) -> None:
    rng = casekit.rng(f"outcomes/{name}")
    bookings, audit = [], []
    for night in nights:
        came = {row["ref"] for row in risk.real_bookings(night)} - world.absent(rng, night, rules)
        for row in night["bookings"]:
            if row["status"] == "cancelled":
                outcome = ""
            elif row["ref"] in came:
                outcome = rng.choice(["stayed"] * 12 + ["arrived late"])
            else:
                outcome = rng.choice(["no show", "no show", "NS", "late cxl"])
            bookings.append({"night": night["date"], **row, "outcome": outcome})
        slept_in = min(len(came) + risk.unbooked(night, rules), risk.house(night, rules).usable)
        audit.append(
            {
                **{key: night[key] for key in ("date", "rate", "event", "forecast", "requests")},
                "out_of_order": " ".join(room["code"] for room in night["out_of_order"]),
                "rooms_serviced": slept_in - rng.choice([0, 0, 0, 1, 2]),
            }
        )
    casekit.write_csv(Path(ws, f"data/bookings_{name}.csv"), bookings)
    casekit.write_csv(Path(ws, f"data/nights_{name}.csv"), audit)


def build(ws: Path) -> None:
    casekit.copy_tree(Path(__file__).parent / "workspace", ws)
    summer = world.nights("history", date(2026, 7, 20), 35)
    _write_period(ws, "2026", summer, world.LAST_YEAR)
    _write_period(ws, "2027", world.nights("spring", date(2027, 3, 15), 12), casekit.params())
    casekit.write_json(Path(ws, "data/sample_night.json"), summer[-1])
