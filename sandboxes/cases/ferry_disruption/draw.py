"""One instance: the limits and customs that the crews carry in their heads."""

from __future__ import annotations

from typing import Any

import casekit

NAMES = {"magnus": "Magnus Isbister", "elspeth": "Elspeth Gair"}
GRANTED = (
    "Agreed. In a disruption you may release the held space, so long as {keep_m} metres of it "
    "stays held on every sailing that has any. That is the ambulance's, and it is never sold."
)


def describe(params: dict[str, Any]) -> dict[str, Any]:
    """Add the sentences in which people state the instance's rules."""
    said = dict(zip(("medical_code", "supplies_code", "islander_code"), params["codes"]))
    said["goods_text"] = " or ".join(params["goods_vessels"])
    said["limits_text"] = ", ".join(f"{ship} {knots}" for ship, knots in params["limits"].items())
    said["authority_name"] = NAMES[params["authority"]]
    for person in NAMES:
        decides = person == params["authority"]
        said[f"{person}_fact"] = "F_held_signoff" if decides else "F_referred"
        said[f"{person}_reply"] = (
            GRANTED.format(**params)
            if decides
            else f"Under this year's contract that is not my call. Ask {said['authority_name']}."
        )
    return {**params, **said}


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    return describe(
        {
            **params,
            "codes": rng.sample(["TA", "TB", "TC", "TD"], 4),
            "exposed": rng.choice(["NE", "SE", "SW", "NW"]),
            "limits": {
                ship: knots + rng.randint(-4, 4) for ship, knots in params["limits"].items()
            },
            "min_tide": round(params["min_tide"] + rng.randint(-3, 3) / 10, 1),
            "gap_m": rng.choice([0.5, 0.6, 0.7, 0.8, 0.9]),
            "no_lift": rng.choice(["Morven", "Tystie"]),
            "livestock_kn": rng.randint(24, 30),
            "keep_m": rng.randint(6, 10),
        }
    )
