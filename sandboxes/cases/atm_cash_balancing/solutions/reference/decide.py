"""Turning what was found in a cycle into postings, or into a referral."""

from __future__ import annotations

from typing import Any

Row = dict[str, Any]
REFER = {"action": "refer"}


def shared_custody(found: Row, rules: Row) -> bool:
    shared = {"engineer": found["safe_opened"], "site": found["site"] == rules["shared_site"]}
    return bool(shared.get(rules["custody"]))


def claimable(found: Row, rules: Row) -> bool:
    return (
        -found["residual"] >= rules["claim_min"]
        and found["age_days"] <= rules["claim_days"]
        and not shared_custody(found, rules)
    )


def bin_is_short(found: Row) -> bool:
    return sum(one["amount"] for one in found["owed"] if one["retracted"]) > found["in_bin"]


def due(one: Row, found: Row, rules: Row) -> tuple[int, bool]:
    """What a cardholder is to get back, and whether their network will pay it."""
    # With several retracts, nobody can say whose notes are missing from the bin.
    sole_retract = [other for other in found["owed"] if other["retracted"]] == [one]
    as_counted = sole_retract and bin_is_short(found) and rules["short_retract"] == "counted"
    amount = found["in_bin"] if as_counted else one["amount"]
    theirs = one["network"] == rules["chargeback_network"]
    return amount, theirs and amount >= rules["chargeback_floor"]


def _decide(found: Row, short_before: bool, rules: Row) -> Row:
    residual, owed = found["residual"], found["owed"]
    if residual is None or (found["gap"] and residual) or any(o["amount"] < 0 for o in owed):
        return REFER
    retracts = [one["amount"] for one in owed if one["retracted"]]
    if bin_is_short(found) and (len(retracts) > 1 or rules["short_retract"] == "refer"):
        return REFER
    outcome: Row = {"action": "close", "refunds": {}, "write_off": 0, "claim": 0}
    outcome["suspense"] = max(residual, 0)
    for one in owed:
        amount, charged_back = due(one, found, rules)
        if charged_back:
            outcome["suspense"] += amount
        else:
            outcome["refunds"][f"{one['seq']:04}"] = amount
    if residual >= 0:
        return outcome
    if -residual <= rules["write_off_limit"]:
        repeat = short_before and rules["refer_repeats"]
        return REFER if repeat else {**outcome, "write_off": -residual}
    return {**outcome, "claim": -residual} if claimable(found, rules) else REFER


def decide_all(findings: list[Row], rules: Row) -> list[Row]:
    """Outcomes for one machine's consecutive cycles."""
    short_before = [False, *((found["residual"] or 0) < 0 for found in findings)]
    return [_decide(found, before, rules) for found, before in zip(findings, short_before)]
