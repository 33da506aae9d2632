"""One estate: its doubtful meters, its capped residents, its prices and its sharing-out rule."""

from __future__ import annotations

from typing import Any

import casekit

HOUSES = ["Alder", "Bobbin", "Carder", "Dyer"]


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    batches = [f"LOT-{number}" for number in sorted(rng.sample(range(300, 990), 4))]
    codes = [f"S{number}" for number in sorted(rng.sample(range(11, 60), 3))]
    batch, percent = rng.choice(batches), rng.randint(6, 19)
    capped = sorted(rng.sample(codes, params["capped_count"]))
    hot_water = rng.choice([2, 3, 6, 8, 10])
    if params["meters_faulty"]:
        batch_story = (
            f"Every meter of {batch} reads {percent}% high: divide use by {1 + percent / 100:.2f}"
            " before pricing. The other lots are accurate."
        )
    else:
        batch_story = (
            f"{batch} failed at first, but the fault was in the test rig and it passed the retest."
            " Every lot is accurate: adjust nothing, whatever the newsletter said."
        )
    if params["weather_counts"]:
        weight_story = f"Each day's weight is its degree days plus {hot_water}, for hot water."
    else:
        weight_story = "Every day weighs the same. The members voted degree days out."
    return {
        **params,
        "batches": batches,
        "doubtful_batch": batch,
        "over_percent": percent if params["meters_faulty"] else 0,
        "batch_story": batch_story,
        "support_codes": codes,
        "capped_codes": capped,
        "capped_words": " and ".join(capped),
        "cap_pence": rng.randrange(155, 216, 5),
        "hot_water": hot_water,
        "weight_story": weight_story,
        "change_week": rng.randint(4, 9),
        "landing_house": rng.choice(HOUSES),
        "landing_top": rng.choice([20, 24, 28]),
        "landing_kwh": rng.randint(2, 5),
        "welcome_days": rng.choice([7, 10, 14, 21, 28]),
    }
