"""One instance: limits, contract terms and codes, and the sentences that quote them."""

from __future__ import annotations

from typing import Any

import casekit

SIGNERS = {"controller": "Gwen Ashdown", "risk": "Idris Kamara"}
SHORT_RETRACT = {
    "counted": "refund only what was counted in the retract bin",
    "full": "refund the whole withdrawal anyway; the missing notes need no other posting",
    "refer": "refer the cycle, so that someone can look at the camera",
}


def sentences(p: dict[str, Any]) -> dict[str, str]:
    signer = SIGNERS[p["authority"]]
    said = {
        "signer": signer,
        "retract_rule": SHORT_RETRACT[p["short_retract"]],
        "custody_rule": (
            "an engineer's key opened the safe during the cycle (the top cabinet does not count)"
            if p["custody"] == "engineer"
            else f"the machine's site is a {p['shared_site']}, where site staff also hold a key"
        ),
    }
    for person in SIGNERS:
        signs = person == p["authority"]
        elsewhere = f"That is not mine to sign this year. Put it to {signer}."
        said[f"{person}_fact"] = "F_write_off_signoff" if signs else "F_who_signs"
        said[f"{person}_answer"] = (
            f"Agreed, on my limit and no other: the job may write off up to and including "
            f"£{p['write_off_limit']} a cycle. Residual shortages only, after the match and after "
            "customers are put right; never an overage. This does not override Security."
            if signs
            else elsewhere
        )
        said[f"{person}_hint"] = (
            "That is mine to sign, and it stays at £10 until I do. Ask me with a proposal: "
            "a figure, or the safeguard that stops us writing off customers' money."
            if signs
            else elsewhere
        )
    return said


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    p = {
        **params,
        "asked_limit": rng.choice([200, 250, 300]),
        "write_off_limit": rng.choice([40, 50, 60, 70, 80]),
        "claim_min": rng.choice([120, 130, 140, 160, 180]),
        "claim_days": rng.choice([17, 19, 21, 24, 27, 28]),
        "shared_site": rng.choice(["branch lobby", "supermarket", "filling station"]),
        "chargeback_network": rng.choice(["TESSERA", "ORBIS", "KESTREL"]),
        # Never E42, the published code: with so few, remembering it would often pay.
        "paid_code": rng.choice(["E31", "E37", "E48"]),
        "chargeback_floor": rng.choice([50, 60, 80]),
    }
    return {**p, **sentences(p)}
