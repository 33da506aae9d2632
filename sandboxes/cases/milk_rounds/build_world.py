"""The wall chart, a month of tickets, and some morning sheets."""

from __future__ import annotations

from datetime import date
from pathlib import Path

import world
from workspace.system.rounds.chart import todays_loads

import casekit

SNOW_DAYS = ("2027-03-04", "2027-03-17")
DAYS_AFTER_SNOW = ("2027-03-05", "2027-03-18")
RELIEF_DAY = "2027-03-23"


def build(ws: Path) -> None:
    casekit.copy_tree(Path(__file__).with_name("workspace"), ws)
    chart, sheets, rng = world.standing_rounds(), [], casekit.rng("tickets")

    def as_it_went(sheet: dict) -> list[dict]:
        sheets.append(sheet)
        loads = todays_loads(chart, sheet)
        if sheet["date"] == RELIEF_DAY:  # relief drivers take the rounds backwards
            for load in loads:
                load["farms"].reverse()
        if sheet["date"] in DAYS_AFTER_SNOW:  # short loads, since the tanks are fuller
            return [
                {**load, "farms": load["farms"][at : at + 2]}
                for load in loads
                for at in range(0, len(load["farms"]), 2)
            ]
        return loads[::3] if sheet["date"] in SNOW_DAYS else loads

    past = world.Season("history", date(2027, 3, 1), 28).run(as_it_went)
    tickets = []
    for ticket in past.tickets:
        if ticket["tanker"] == "rigid":
            ticket["date"] = "/".join(reversed(ticket["date"].split("-")))
        tickets += [ticket] * (2 if rng.random() < 0.01 else 1)
    troubles = [
        {
            "date": sheets[day]["date"],
            "farm": name,
            "note": what.replace("left out", "snow, no call"),
        }
        for day, name, what in past.events
    ]
    said = [
        {"date": sheets[day]["date"], "farm": name, "message": text}
        for (day, name), text in sorted(past.messages.items())
    ]
    casekit.write_csv(Path(ws, "data/messages_march.csv"), said)
    casekit.write_json(Path(ws, "system/config/wall_chart.json"), chart)
    casekit.write_csv(Path(ws, "data/members.csv"), list(world.FARMS.values()))
    casekit.write_csv(Path(ws, "data/tickets_march.csv"), tickets)
    casekit.write_csv(Path(ws, "data/day_book_march.csv"), troubles)
    casekit.write_jsonl(Path(ws, "data/morning_sheets.jsonl"), sheets[-10:])
