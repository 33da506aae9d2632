"""The checker as found, last quarter's papers, and a surveyor's spot check of them."""

from __future__ import annotations

from pathlib import Path

import paperwork
from hires import HOLIDAYS, TERMS, quarter
from solutions.reference.valuation import last_day, value

import casekit


def build(ws: Path) -> None:
    casekit.copy_tree(Path(__file__).with_name("workspace"), ws)
    hires, invoices = quarter("history", 1, exchanges=2)
    paperwork.write(Path(ws, "data/2027q1"), "history", hires, invoices, slips=2)
    due, rows = value(hires, invoices, TERMS, HOLIDAYS), []
    rng, checked = casekit.rng("spot check"), []
    # The sample always shows the two terms that are easiest to miss.
    for term in ("notice_days", "long_percent"):
        without = value(hires, invoices, {**TERMS, term: 0}, HOLIDAYS)
        moved = [one for one in invoices if abs(without[one.number] - due[one.number]) > 50]
        checked += rng.sample([one for one in moved if one not in checked], 2)
    checked += rng.sample([one for one in invoices if one not in checked], 8)
    for one in sorted(checked):
        remark = ""
        if due[one.number] == one.net:
            remark = "fine"
        elif last_day(hires[one.fleet], TERMS) < one.last:
            remark = "we'd finished with it"
        over = int(round(one.net - due[one.number], -1))
        rows.append({"invoice": one.number, "net": one.net, "roughly_over": over, "remark": remark})
    casekit.write_csv(Path(ws, "data/spot_check.csv"), rows)
