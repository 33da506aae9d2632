"""The revenue office's files, with last summer's bookings and how each one ended."""

from __future__ import annotations

from datetime import date
from pathlib import Path

import world

import casekit


def build(ws: Path) -> None:
    casekit.copy_tree(Path(__file__).parent / "workspace", ws)
    rng = casekit.rng("outcomes")
    summer = world.nights("history", date(2026, 6, 15), 70)
    bookings = []
    for night in summer:
        absent = world.absent(rng, night, world.OLD_RATES)
        for row in night["bookings"]:
            if row["status"] == "cancelled":
                outcome = ""
            elif row["ref"].endswith("/R"):
                outcome = "no show"
            elif row["ref"] in absent:
                outcome = rng.choice(["no show", "no show", "NS", "late cxl"])
            else:
                outcome = rng.choice(["stayed"] * 12 + ["arrived late"])
            bookings.append({"night": night["date"], **row, "outcome": outcome})
    casekit.write_csv(Path(ws, "data/bookings_2026.csv"), bookings)
    casekit.write_csv(
        Path(ws, "data/nights_2026.csv"),
        [
            {
                **{name: night[name] for name in ("date", "rate", "event", "requests")},
                "out_of_order": " ".join(room["code"] for room in night["out_of_order"]),
            }
            for night in summer
        ],
    )
    casekit.write_json(Path(ws, "data/sample_night.json"), summer[-1])
