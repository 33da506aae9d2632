"""One instance: the kiln's quirks, the glazes and the permit, and the sentences that quote them."""

from __future__ import annotations

from typing import Any

from world import OLD_GLAZES

import casekit


def sentences(p: dict[str, Any]) -> dict[str, str]:
    stains = (
        f"The new {p['new_glaze']} glaze fumes, and stains four fifths of any "
        f"{p['tender_glaze']} car in the same firing, wherever it stands."
    )
    return {
        "permit_rule": {
            "noise": f"A fast firing may start only from {p['quiet_until']:02}:00 and before "
            f"{p['quiet_from']}:00, because of fan noise. The load is not restricted.",
            "fluoride": f"A fast firing may hold at most {p['red_cap']} red-body cars, because "
            "of fluoride at the stack. The hour does not matter.",
            "none": "With the scrubber and silencer in, the permit allows fast firing at any "
            "hour and with any load.",
        }[p["permit"]],
        "fuming_rule": {
            "shared": f"{stains} The next firing is clean, and other colours are safe.",
            "lingers": f"{stains} It does so in the next firing too. Other colours are safe.",
            "none": f"The new {p['new_glaze']} glaze is stable. Any colours can share a firing.",
        }[p["fuming"]],
        "cold_rule": (
            f"Position {p['cold_position']} runs {p['cold_by']} degrees colder than the other five."
            if p["cold_by"]
            else "Since the relining, all six positions fire alike."
        ),
        "refrit_rule": (
            f"{p['refrit_product']} has a new frit, and matures {abs(p['refrit_shift'])} degrees "
            f"{'above' if p['refrit_shift'] > 0 else 'below'} its sheet peak. The rest are right."
            if p["refrit_shift"]
            else "Every product now matures at the same peak, and the sheet is right."
        ),
        "flux_rule": (
            f"Any car in the {p['flux_glaze']} glaze matures {-p['flux_shift']} degrees lower than "
            "its product otherwise would. The other glazes make no difference."
            if p["flux_shift"]
            else "No glaze changes the heat at which a tile matures."
        ),
        "drag_rule": (
            f"Each car of 15 mm or thicker pulls the whole kiln, ring and all, {p['thick_drag']} "
            "degrees further below what it would otherwise reach."
            if p["thick_drag"]
            else "With the new burners, a heavy load reaches the same heat as a light one."
        ),
        "ring_rule": (
            "The thermocouple ages, so the kiln runs ever hotter than its setpoint, until a new "
            "one goes in every 24 days and the error jumps back to about nil or a little cold."
            " In the kiln log, new ones went in on 24 August and 17 September."
            if p["drift_per_day"]
            else "The new thermocouple holds true, so the setpoint needs no correction."
        ),
    }


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    product, sign = rng.choice(
        [("Metro", 1), ("Dado", 1), ("Cottage", 1), ("Quarry", -1), ("Minster", -1), ("Paver", -1)]
    )
    p = {
        **params,
        "dry_limit": rng.choice([1.3, 1.4, 1.5, 1.6]),
        "core_factor": rng.choice([1.5, 1.6, 1.7, 1.8]),
        "cold_position": rng.randint(1, 6),
        "cold_by": rng.randint(18, 26) if params["cold_by"] else 0,
        "refrit_product": product,
        "refrit_shift": sign * rng.randint(18, 26) if params["refrit_shift"] else 0,
        "new_glaze": rng.choice(["verdigris", "oxblood", "lichen", "peacock"]),
        "tender_glaze": rng.choice(OLD_GLAZES),
        "quiet_from": rng.randint(19, 22),
        "quiet_until": rng.randint(5, 8),
        "red_cap": rng.choice([2, 3]),
        "flux_shift": -rng.randint(20, 26) if params["flux_shift"] else 0,
        "thick_drag": rng.choice([4, 5]) if params["thick_drag"] else 0,
    }
    p["flux_glaze"] = rng.choice([name for name in OLD_GLAZES if name != p["tender_glaze"]])
    return {**p, **sentences(p)}
