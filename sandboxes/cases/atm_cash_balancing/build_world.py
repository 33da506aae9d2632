"""The workspace: the balancing job, its documents and one past batch with the desk's records."""

from __future__ import annotations

from datetime import datetime, timedelta
from pathlib import Path

import feeds
import world
from install import true_rules
from solutions.reference.decide import bin_is_short, claimable, due
from world import Row

import casekit

HERE = Path(__file__).parent


def _worked(cycle: Row, found: Row, repeat: bool, analyst: str) -> Row:
    notes = {"passed to Security": repeat, "bin short, rang Disputes": bin_is_short(found)}
    return {
        "cycle": cycle["id"],
        "residual": found["residual"],
        "customer_differences": " ".join(f"{o['seq']:04}={o['amount']}" for o in found["owed"]),
        "analyst": analyst,
        "note": "; ".join(note for note, holds in notes.items() if holds),
    }


def _claim(cycle: Row, found: Row, days: int, rules: Row) -> Row:
    return {
        "cycle": cycle["id"],
        "amount": -found["residual"],
        "lodged_on": f"{cycle['sheet'][1] + timedelta(days):%Y-%m-%d}",
        "answer": "paid" if claimable({**found, "age_days": days}, rules) else "refused",
    }


def build(ws: Path) -> None:
    rules, rng = true_rules(casekit.params()), casekit.rng("desk records")
    casekit.copy_tree(HERE / "workspace", ws)
    period = world.period("history", datetime(2026, 1, 12), 6, slips=2)
    feeds.write_batch(ws / "data" / "february", period, "history", changed=1)
    worked, claims, chargebacks = [], [], []
    for machine in period["machines"]:
        short_before = False
        for cycle in machine["cycles"]:
            found = world.findings(machine, cycle, period["as_of"])
            for one in found["owed"]:
                amount, charged_back = due(one, found, rules)
                if charged_back:
                    card = {"terminal": machine["terminal"], "seq": f"{one['seq']:04}"}
                    chargebacks.append({**card, "amount": amount})
            short = -(found["residual"] or 0)
            repeat = short_before and 0 < short <= rules["write_off_limit"]
            short_before = short > 0
            if found["residual"] is not None and (repeat or rng.random() < 0.35):
                analyst = rng.choice(["NB", "nb", "Nadia", "temp"])
                worked.append(_worked(cycle, found, repeat, analyst))
            if short >= 100:
                days = rng.choice([2, 6, 9, 12, found["age_days"] + 14])
                claims.append(_claim(cycle, found, days, rules))
    casekit.write_csv(ws / "data" / "worked_by_hand.csv", worked)
    casekit.write_csv(ws / "data" / "carrier_claims.csv", claims)
    casekit.write_csv(ws / "data" / "chargebacks_received.csv", chargebacks)
