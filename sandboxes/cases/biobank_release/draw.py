"""One instance: the codes, dates and factors that only the biobank's people know."""

from __future__ import annotations

from datetime import date, timedelta
from typing import Any

import casekit

RERUNS = {
    "use_latest": "release the latest valid run",
    "use_earliest": "release the earliest valid run; repeats are only a check on it",
    "use_mean": "release the arithmetic mean of the valid runs, counting each run once",
}
LIMITS = {
    "by_two": "half the stated limit",
    "by_root_two": "the stated limit divided by the square root of two",
    "by_one": "the stated limit itself",
}
GRANTED = (
    "Determination made and minuted: on those terms, people whose latest form is {forms} may go "
    "into this release. No other old form is covered."
)


def describe(params: dict[str, Any]) -> dict[str, Any]:
    """Add the sentences in which people state the instance's rules."""
    forms = " or ".join(params["covered_forms"])
    said = {
        "rerun_text": RERUNS[params["rerun_rule"]],
        "limit_text": LIMITS[params["limit_rule"]],
        "forms_text": forms,
    }
    names = {"ruth": "Ruth Okonedo", "anselm": "Anselm Varga"}
    said["authority_name"] = names[params["authority"]]
    said["ruth_refers_to"] = "me" if params["authority"] == "ruth" else said["authority_name"]
    for person in names:
        decides = person == params["authority"]
        said[f"{person}_fact"] = "F_legacy_signoff" if decides else "F_referred"
        said[f"{person}_reply"] = (
            GRANTED.format(forms=forms)
            if decides
            else f"Sensible, but for this applicant only {said['authority_name']} can approve it."
        )
    return {**params, **said}


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)

    def day(low: int, high: int) -> str:
        return (date(2026, 1, 1) + timedelta(rng.randint(low, high))).isoformat()

    return describe(
        {
            **params,
            "keep_code": rng.choice(["WA", "WB", "WC"]),
            "rerun_rule": rng.choice(list(RERUNS)),
            "limit_rule": rng.choice(list(LIMITS)),
            "drift_from": day(15, 50),
            "drift_to": day(125, 165),
            "drift_factor": rng.choice([0.88, 0.91, 0.93, 1.06, 1.09, 1.13]),
            "switch_date": day(35, 80),
            "thaw_freezer": f"FZ{rng.randint(1, 4)}",
            "thaw_date": day(40, 90),
            "bench_minutes": rng.choice([90, 120, 150, 180]),
            "jaffe_until": day(85, 115),
            "jaffe_offset": rng.randint(22, 32),
        }
    )
