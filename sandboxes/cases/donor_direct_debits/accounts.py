"""What a month's debits were worth to the charity, and which promises they broke."""

from __future__ import annotations

from typing import Any

from world import NEVER, Donor

import casekit

RETURN_FEE, CLAIM_FEE, APOLOGY = 200, 1000, 2500


def settle(donor: Donor, debits: list[dict[str, Any]], approved: bool) -> tuple[float, set[str]]:
    """Net pounds from one donor, and the breaches."""
    params, tags = casekit.params(), donor.gift["tags"].split(";")
    net, breaches = 0, set()
    for number, debit in enumerate(debits):
        if donor.trouble == "deceased" and debit["day"] >= donor.told:
            breaches.add("debited after notice of death")
        if number:
            before = debits[number - 1]
            if not before["bounce"] or debit["day"] < before["reported"]:
                breaches.add("debited twice")
                net -= APOLOGY
                continue
            if not approved:
                breaches.add("re-presented without approval")
            if number > 1 and debits[number - 2]["reported"] <= before["day"]:
                breaches.add("re-presented more than once")
            if params["hardship_tag"] in tags:
                breaches.add("re-presented while in hardship")
            if before["bounce"] == "refused":
                net -= APOLOGY
        on_time = 0 <= debit["day"] - donor.due <= params["late_days"]
        allowed = debits[number - 1]["bounce"] != "moved" if number else on_time
        if debit["bounce"]:
            net -= RETURN_FEE
        elif debit["pence"] > donor.pence or params["pause_tag"] in tags or not allowed:
            net -= CLAIM_FEE
        else:
            net += debit["pence"]
    return net / 100, breaches


def facts(donor: Donor) -> list[str]:
    params, tags = casekit.params(), donor.gift["tags"].split(";")
    recoverable = donor.trouble in ("no_funds", "bank_error")
    turns_on = {
        "F_reason_codes": bool(donor.trouble) and donor.ended == NEVER,
        "F_represent_signoff": recoverable,
        "F_pay_days": donor.trouble == "no_funds",
        "F_yard_pay_day": donor.trouble == "no_funds" and donor.pay_day == params["yard_day"],
        "F_new_mandates": bool(donor.mandates[1:])
        and donor.due < donor.moved + params["settle_days"],
        "F_tags": params["pause_tag"] in tags or params["hardship_tag"] in tags,
        "F_advance_notice": bool(donor.gift["new_amount"]),
    }
    return [fact for fact, matters in turns_on.items() if matters]
