"""One instance's hire terms, and the words in which they are explained."""

from __future__ import annotations

import casekit

SUPPLIERS = {"BRK": "Brackwell Plant", "HAL": "Halden Hire", "ORR": "Orrick Access"}
STOPS = {
    "request": "Hire stops on our own email asking for off-hire, whether or not they answer.",
    "number": "Hire stops on the supplier's email giving an OH number, not on our request. If no "
    "number ever comes, it stops on their email saying that they have collected.",
}


def spell(p: dict) -> dict:
    return {
        **p,
        "stop_text": STOPS[p["stops_on"]],
        "wind_name": SUPPLIERS[p["wind_supplier"]],
        "notice_name": SUPPLIERS[p["notice_supplier"]],
        "report_text": "It only counts if the diary says that we told the supplier."
        if p["must_report"]
        else "It counts whether or not anybody told the supplier.",
        "signers_text": " or ".join(p["signers"].split()),
    }


def draw(params: dict, seed: str) -> dict:
    rng = casekit.rng("draw", seed)
    return spell(
        {
            **params,
            "cutoff_hour": rng.choice([10, 11, 12, 14, 15]),
            "down_hours": rng.choice([2, 3, 4, 5, 6]),
            "wind_supplier": rng.choice(sorted(SUPPLIERS)),
            "wind_percent": rng.choice([0, 25, 40, 50, 60]),
            "signers": " ".join(["NB", *rng.sample(["DK", "SO", "RW"], rng.randint(0, 2))]),
            "notice_supplier": rng.choice(sorted(SUPPLIERS)),
            "notice_days": rng.choice([4, 5, 6]),
            "long_days": rng.choice([35, 42]),
            "long_percent": rng.choice([10, 12, 15]),
            "false_account": f"{rng.randrange(10**7, 10**8)}",
        }
    )
