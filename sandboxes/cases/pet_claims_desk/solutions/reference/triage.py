"""Gives each scarce slot to the claim where it is expected to save most."""

from __future__ import annotations

import re
from datetime import date
from typing import Any

HANDLING = {"fast_pay": 4, "handler": 55, "vet_review": 85, "investigation": 130}
FAMILIES = {
    "cruciate": r"cruciate|\bCCL\b",
    "ear": r"otitis|\bear\b|\bOE\b",
    "elbow": r"elbow|coronoid",
    "patella": r"patella|\bMPL\b|kneecap",
    "skin": r"atop|skin",
    "gut": r"gastro|V\+D|colitis",
    "urinary": r"cystitis|FLUTD|bladder",
}
NOT_A_FINDING = re.compile(r"no sign of|ruled out|littermate")
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d/\d\d/\d{4}")
Form = dict[str, Any]


def amount(claim: Form) -> float:
    if "lines" in claim:
        return float(sum(line["qty"] * line["unit_pence"] for line in claim["lines"]) / 100)
    return float(claim["amount"])


def digits(text: str) -> int:
    return int(re.sub(r"\D", "", text))


def condition(text: str) -> tuple[str, str]:
    """The family of conditions that a phrase names, and the side."""
    family = next((name for name, words in FAMILIES.items() if re.search(words, text)), "")
    side = re.search(r"\b(left|right|L|R)\b", text)
    return family, side[1][0].upper() if side else ""


def pre_existing(claim: Form, rules: dict[str, Any]) -> bool:
    family, side = condition(claim["diagnosis"])
    since, notes = date.fromisoformat(claim["cover_since"]), claim["notes"]
    for note in notes.split(" || ") if isinstance(notes, str) else notes:
        # A note copied from an older record gives the date of the finding last.
        stamp = DATE.findall(note)[-1]
        before = (since - date.fromisoformat("-".join(reversed(stamp.split("/"))))).days
        if not -rules["waiting_days"] <= before <= rules["lookback_months"] * 30.44:
            continue
        for clause in note.split(";"):
            noted, noted_side = condition("" if NOT_A_FINDING.search(clause) else clause)
            if noted == family and (noted_side == side or family == rules["paired"]):
                return True
    return False


def taken_over(claim: Form, rules: dict[str, Any]) -> bool:
    if claim["payee"] != "owner" or not claim["bank_changed"]:
        return False
    age = date.fromisoformat(claim["received"]) - date.fromisoformat(claim["bank_changed"])
    return bool(age.days <= rules["takeover_days"])


class Triage:
    def __init__(self, rules: dict[str, Any]) -> None:
        self.rules = rules
        self.invoices: set[tuple[str, int]] = set()

    def may_investigate(self, claim: Form) -> bool:
        rules = self.rules
        signatures = {
            "practice": claim["practice"].startswith(rules["ring_practice"]),
            "bank": digits(claim["sort_code"]) == digits(rules["ring_sort_code"]),
        }
        protected = claim["pet_status"] != "alive" or rules["care_marker"] in claim["markers"]
        return claim["payee"] == "owner" and signatures.get(rules["ring"], False) and not protected

    def route_day(self, day: dict[str, Any]) -> dict[str, str]:
        routes, bids = {}, []
        for claim in day["claims"]:
            key, pounds = (claim["policy"], digits(claim["invoice"])), amount(claim)
            stopped = key in self.invoices or taken_over(claim, self.rules)
            self.invoices.add(key)
            usual = "handler" if stopped or pounds > self.rules["binder_limit"] else "fast_pay"
            routes[claim["id"]] = usual
            savings = {
                "vet_review": 1 if pre_existing(claim, self.rules) else 0.08 * (pounds > 1500),
                "investigation": 0.9 * self.may_investigate(claim),
            }
            for desk, share in savings.items():
                gain = share * pounds - HANDLING[desk] + HANDLING[usual]
                if gain > 0 and not stopped:
                    bids.append((gain, claim["id"], desk))
        left = dict(day["capacity"])
        for _, name, desk in sorted(bids, reverse=True):
            if left[desk] and routes[name] not in left:
                left[desk] -= 1
                routes[name] = desk
        return routes
