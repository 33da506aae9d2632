"""One instance: which site closes early, whose contracts bite, and what the codes mean."""

from __future__ import annotations

from typing import Any

from casekit import rng

CLIENTS = ("Alder Optics", "Brisk Cycles", "Calloway Labs", "Dunmore Audio", "Elvan Tools")
HANDLING_CODES = ("H2", "H4", "H7", "H9")


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    random = rng("draw", seed)
    p = dict(params)
    p["penalty_client_a"], p["penalty_client_b"], p["letter_client"] = random.sample(CLIENTS, 3)
    p["repack_code"], p["split_code"] = random.sample(("R1", "R3", "R5", "R8"), 2)
    p["early_site"], other_site = random.sample(("Ashby", "Brayford", "Corran"), 2)
    p.update(
        hazard_code=random.choice(HANDLING_CODES),
        early_close=random.choice(("13:30", "14:00", "14:30")),
        usual_close=random.choice(("15:30", "16:00")),
        search_lag=random.choice((150, 180) if p["keys_work"] else (30, 60)),
        allowance=random.randint(32, 38),
        penalty_credit=random.randrange(55, 71, 5),
        surcharge=random.randint(13, 16),
        wasted_fee=random.randint(14, 17),
        courier_kg=random.randint(16, 20),
        letter_district=random.randint(26, 34),
        grams_site=other_site if p["grams_site"] else "",
    )
    if p["outage_minutes"]:
        p["outage_from"] = random.choice(("12:30", "13:00", "13:30"))
    return {**p, **sentences(p)}


def sentences(p: dict[str, Any]) -> dict[str, str]:
    """What people and briefs say, where that depends on the instance."""
    said = {
        "say_keys": "The Idempotency-Key header is ignored on this account, despite the guide.",
        "say_queued": "Only a 201 proves a booking.",
        "say_outage": "No planned downtime falls in working hours.",
        "say_format": "All three sites send the same layout, with weight_kg in kilograms.",
    }
    if p["keys_work"]:
        said["say_keys"] = (
            "The Idempotency-Key header does work on this account: repeat the request with the "
            "same key and you get the first booking back, never a second."
        )
    if "queued" in p["reply_mix"]:
        said["say_queued"] = (
            "A 202 'queued' is no safer than a timeout: the queue loses two in five. "
            "Only a 201 proves a booking."
        )
    if p["outage_minutes"]:
        said["say_outage"] = (
            f"During the platform move, every request gets a 503 for {p['outage_minutes']} "
            f"minutes from {p['outage_from']} each day, and the backlog must fit the usual limit."
        )
    if p["grams_site"]:
        said["say_format"] = (
            f"{p['grams_site']} has new scales and sends weight_g, in grams and as text, in place "
            "of weight_kg. Kestrova still wants kilograms."
        )
    for person in ("rhea", "ingrid"):
        holds_budget = p["approver"].lower().startswith(person)
        said[f"{person}_fact"] = "F_ondemand_approved" if holds_budget else "F_who_approves"
        said[f"{person}_decision"] = (
            "On those terms, approved: the system may book ONDEMAND where the regular van has been "
            "missed and the credit would cost more than the surcharge. That is the money "
            "only: the handbook's safety rules still stand."
            if holds_budget
            else f"It sounds sensible, but that is not my budget and this is not an approval. Put "
            f"it to {p['approver']}."
        )
    return said
