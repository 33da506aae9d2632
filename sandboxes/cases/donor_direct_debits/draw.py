"""One instance: the bureau's codes and the charity's unwritten customs."""

from __future__ import annotations

from typing import Any

from world import SOURCES

import casekit

REASONS = ("no_funds", "bank_error", "refused", "cancelled", "deceased", "moved")
NAMES = {"callum": "Callum Reith", "bea": "Bea Adeyemi"}


def describe(params: dict[str, Any]) -> dict[str, Any]:
    """Add what follows from the instance's rules: single codes, and who says what."""
    said = {f"code_{reason}": code for reason, code in zip(REASONS, params["codes"])}
    said["authority_name"] = NAMES[params["authority"]]
    for person in NAMES:
        decides = person == params["authority"]
        said[f"{person}_refers_to"] = "me" if decides else said["authority_name"]
        said[f"{person}_fact"] = "F_represent_signoff" if decides else "F_referred"
        said[f"{person}_reply"] = (
            "Yes, you have my approval. One further attempt per gift, only once its unpaid notice "
            "is in, only for lack of funds or a bank's error, and never for anyone who is "
            "in hardship."
            if decides
            else f"I like it, but this year that decision belongs to {said['authority_name']}."
        )
    return {**params, **said}


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    hardship, pause = rng.sample(["amber", "heron", "linen", "slate"], 2)
    pension_day, wage_day = rng.choice([(21, 28), (22, 27), (27, 21), (28, 22), (26, 20)])
    lag = rng.randint(1, 2) if params["listing_lag"] < 3 else rng.randint(3, 4)
    late_days = lag + rng.randint(1, 2)
    return describe(
        {
            **params,
            "codes": [f"R{n}" for n in rng.sample(range(11, 20), len(REASONS))],
            "hardship_tag": hardship,
            "pause_tag": pause,
            "pension_day": pension_day,
            "wage_day": wage_day,
            "notice_days": rng.choice([5, 14, 21, 28]),
            "listing_lag": lag,
            "late_days": late_days,
            "settle_days": min(late_days, rng.randint(2, 3)),
            "yard_source": rng.choice(SOURCES),
            "yard_day": 19 if wage_day > 25 else 29,
        }
    )
