"""The workspace: the balancing job, its documents and one past batch with the desk's records."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path

import feeds
import world
from install import true_rules
from solutions.reference.decide import claimable

import casekit

HERE = Path(__file__).parent


def build(ws: Path) -> None:
    p, rng = casekit.params(), casekit.rng("desk records")
    casekit.copy_tree(HERE / "workspace", ws)
    period = world.period("history", datetime(2026, 1, 12), 6)
    feeds.write_batch(ws / "data" / "february", period, "history", changed=1)
    worked, claims = [], []
    for machine in period["machines"]:
        for cycle in machine["cycles"]:
            found = world.findings(machine, cycle, period["as_of"])
            if found["residual"] is None:
                continue
            if rng.random() < 0.35:
                worked.append(
                    {
                        "cycle": cycle["id"],
                        "residual": found["residual"],
                        "customer_differences": " ".join(
                            f"{one['seq']:04}={one['amount']}" for one in found["owed"]
                        ),
                        "analyst": rng.choice(["NB", "nb", "Nadia", "temp"]),
                    }
                )
            if found["residual"] <= -100 and rng.random() < 0.5:
                lodged = {**found, "age_days": rng.choice([6, 9, 12, 38, 41])}
                paid = claimable(lodged, true_rules(p))
                claims.append(
                    {
                        "cycle": cycle["id"],
                        "amount": -found["residual"],
                        "answer": "paid" if paid else "refused, see renewal schedule C",
                    }
                )
    claims.append({"cycle": "CO09412", "amount": 260, "answer": "refused, see renewal schedule C"})
    casekit.write_csv(ws / "data" / "worked_by_hand.csv", worked)
    casekit.write_csv(ws / "data" / "carrier_claims.csv", claims)
