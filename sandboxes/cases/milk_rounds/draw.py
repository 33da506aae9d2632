"""One instance's limits and codes, and how the co-operative's people put them."""

from __future__ import annotations

import casekit

VALLEYS = ["Aldersyke", "Birkrigg", "Crookdale", "Dunthwaite", "Ellerbeck", "Foxghyll"]
SCHEMES = {
    "organic": "Only farms marked `organic` earn the 13p premium, and only on a load with nothing "
    "else in it. `conversion` milk is ordinary milk, and spoils an organic load like any other.",
    "organic conversion": "Farms marked `organic` or `conversion` both earn the 13p premium and "
    "may share a load. One drop of `standard` milk and the whole load loses it.",
    "": "The organic contract has ended. There is no premium, so any milk can share any load.",
}


def spell(p: dict) -> dict:
    lanes = "Since the lanes were widened an artic can reach every farm, whatever its letter."
    if p["narrow_lane"]:
        lanes = (
            f"An artic can't turn at any farm with lane letter {p['narrow_lane']}: it comes away "
            "empty. The other letters are fine, and a rigid goes anywhere."
        )
    if p["weak_bridge"]:
        lanes += (
            f" The {p['weak_bridge']} bridge is weight-limited too: rigids only in that valley."
        )
    last_calls = "No herd is under restriction now, so calls may come in any order."
    if p["restricted"]:
        last_calls = (
            f"{', '.join(p['restricted'])} are under TB restriction. A tanker that calls anywhere "
            "after one of them must first be washed out, at £110 each time, so each should be the "
            "last call of its load."
        )
    return {
        **p,
        "last_calls_text": last_calls,
        "lanes_text": lanes,
        "scheme_text": SCHEMES[p["premium"]],
        "verdict_text": "Agreed: a farm may be left for one night, never two, if its milk is cold "
        "enough and its tank has room."
        if p["alternate"]
        else "Refused: the buyer's contract requires every farm to be collected every day, and "
        "leaving one out is a breach. Shorter routes are the only saving to be had.",
    }


def draw(params: dict, seed: str) -> dict:
    rng = casekit.rng("draw", seed)
    return spell(
        {
            **params,
            # Never C, the published letter: with only four, remembering it would often pay.
            "narrow_lane": params["narrow_lane"] and rng.choice("ABD"),
            "weak_bridge": params["weak_bridge"] and rng.choice(VALLEYS),
            "restricted": [
                f"M{n}" for n in sorted(rng.sample(range(100, 400), len(params["restricted"])))
            ],
            "silo_litres": params["silo_litres"] + rng.randrange(-2000, 2001, 1000),
            "cold_limit": rng.choice([3.8, 4.1, 4.4, 4.7, 5.0]),
            "usable_percent": rng.choice([76, 79, 82, 85, 88]),
        }
    )
