"""One instance's thresholds and codes, and the sentences in which staff state them."""

from __future__ import annotations

from phrasing import BUILDINGS

import casekit

DISPUTES = {
    "accepted": "A charge whose dispute is `accepted` is left out. One that is merely `raised` "
    "still counts, or they would all try it. `closed` counts.",
    "raised accepted": "A charge is left out from the moment a dispute is `raised`, and stays "
    "out while it is `accepted`. `closed` counts again.",
    "": "Disputed charges count in full, whether `raised`, `accepted` or `closed`. The lender "
    "made us stop leaving them out.",
}
SCOPES = {
    "own": "Surveyors see money for their own buildings only. Holiday cover gives no access.",
    "cover": "Surveyors see money for their own buildings, and for a colleague's while the cover "
    "table has them covering that colleague, first and last day included.",
    "region": "Surveyors see money for every building in their own region and no other. Holiday "
    "cover adds nothing.",
}
LETTINGS = {
    "": "Lettings see neither rents nor arrears.",
    "rent": "Lettings see rents in every building, but never arrears.",
    "rent arrears": "Lettings see rents and arrears in every building.",
}


def spell(p: dict) -> dict:
    return {
        **p,
        "old_form_text": " and ".join(BUILDINGS[number - 1] for number in p["old_form"]),
        "disputes_text": DISPUTES[p["disputes_out"]],
        "scope_text": SCOPES[p["scope"]],
        "lettings_text": LETTINGS[p["lettings"]],
        "former_text": "The incoming tenant takes over the old debt, so charges due before "
        "`assigned_on` count like any others."
        if p["former_counts"]
        else "Charges due before `assigned_on` are the outgoing tenant's. They are left out of "
        "every arrears figure, building totals included.",
        "rent_text": "Quote the latest agreed rent in effect, less the percentage in any side "
        "letter running that day, first and last day included. A proposed rent is not a rent."
        if p["net_rent"]
        else "Quote the latest agreed rent in effect, in full. Side letters are personal and "
        "never come off it. A proposed rent is not a rent.",
    }


def draw(params: dict, seed: str) -> dict:
    rng = casekit.rng("draw", seed)
    return spell(
        {
            **params,
            "grace_days": rng.choice([7, 10, 14, 21, 28]),
            "service_days": rng.randint(2, 9),
            "legal_flag": rng.choice(["K", "M", "R", "T"]),
            "old_form": sorted(rng.sample(range(1, 7), 2)),
            "old_form_days": rng.choice([11, 12, 15, 16, 20]),
            "short_pounds": rng.choice([40, 50, 60, 75]),
            "net_rent": rng.random() < 0.5,
            "former_counts": rng.random() < 0.4,
        }
    )
