"""What is really so at the tool library. Participants cannot read this."""

from __future__ import annotations

from datetime import date, timedelta
from typing import Any

import casekit

DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
PENCE_A_DAY = 100


def rules(params: dict[str, Any]) -> dict[str, Any]:
    """The rules in force, as the reference system takes them."""
    return {
        "closed_weekday": DAYS.index(params["closed_day"]),
        "cap_pence": params["cap_pence"],
        "uncapped_kind": params["uncapped_kind"],
    }


def loans(purpose: str, count: int) -> list[dict[str, str]]:
    """Returned loans. Each purpose has its own, so the history gives no held-out item away."""
    rng, closed = casekit.rng(purpose), rules(casekit.params())["closed_weekday"]
    made = []
    for number in range(count):
        due = date(2026, 3, 2) + timedelta(rng.randrange(90))
        returned = due + timedelta(rng.randrange(-3, 28))
        if returned.weekday() == closed:
            returned += timedelta(1)
        made.append(
            {
                "id": f"L{number:03}",
                "kind": rng.choice(["hand", "garden", "decorating", "power"]),
                "due": due.isoformat(),
                "returned": returned.isoformat(),
            }
        )
    return made


def fee_as_found(loan: dict[str, str]) -> int:
    late = date.fromisoformat(loan["returned"]) - date.fromisoformat(loan["due"])
    return max(late.days, 0) * PENCE_A_DAY
