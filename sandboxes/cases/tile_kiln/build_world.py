"""The workspace: the controller, the works' papers and five weeks of kiln records."""

from __future__ import annotations

from datetime import datetime, timedelta
from pathlib import Path

import world
from workspace.system.kiln.control import plan
from world import Row

import casekit

HERE = Path(__file__).parent
START = datetime(2026, 8, 24)
SPELLINGS = {
    "cracked": ["cracked", "CRK", "blown", ""],
    "overfired": ["overfired", "blistered", "off shade", ""],
    "underfired": ["underfired", "dull", "off shade", ""],
}


def build(ws: Path) -> None:
    rng = casekit.rng("records")
    casekit.copy_tree(HERE / "workspace", ws)

    def crew(state: Row) -> Row:
        """The controller's order, with the overrides that the day shift makes."""
        order = plan(state)
        red = sum(car["body"] == "red" for car in state["hall"] if car["id"] in order["cars"])
        if rng.random() < 0.12:
            order["programme"] = "slow"
        elif 9 <= state["hour"] % 24 <= 16 and red < 2:
            order["programme"] = "fast"
        return order

    works = world.Works("history", 35, launched=False)
    casekit.write_json(ws / "data" / "example_state.json", works.state())
    log, sorting = [], []
    for number, firing in enumerate(works.run(crew), 2101):
        log.append(
            {
                "firing": number,
                "lit": f"{START + timedelta(hours=firing['hour']):%Y-%m-%d %H:%M}",
                "programme": firing["programme"],
                "setpoint": firing["setpoint"],
                "ring": firing["ring"] or rng.choice(["", "lost", "n/a"]),
            }
        )
        for car in firing["cars"]:
            firsts = min(world.AREA, max(0, car["firsts"] + rng.gauss(0, 1.5)))
            row = {
                "firing": number,
                "car": car["id"],
                "position": car["position"] if rng.random() < 0.4 else "",
                "product": rng.choice([str, str, str.upper])(car["product"]),
                "glaze": car["glaze"],
                "moisture": car["moisture"] if rng.random() < 0.5 else "",
                "firsts": rng.choice([f"{firsts:.0f} m2", f"{firsts / world.AREA:.0%}"]),
                "remark": rng.choice(SPELLINGS.get(car["defect"], [""])),
            }
            sorting += [row] * rng.choice([0, 2, *[1] * 14])
    sorting.sort(key=lambda row: row["car"][::-1])
    sorting.sort(key=lambda row: row["firing"])
    casekit.write_csv(ws / "data" / "kiln_log.csv", log)
    casekit.write_csv(ws / "data" / "sorting_room.csv", sorting)
    sheet = [
        {
            "product": name,
            "body": body,
            "thickness_mm": thickness,
            "price": price,
            "sheet_peak": world.sheet_peak(casekit.params(), name),
        }
        for name, (body, thickness, price, _) in world.PRODUCTS.items()
    ]
    casekit.write_csv(ws / "data" / "product_sheet.csv", sheet)
