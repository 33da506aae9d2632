"""From a Coinbox row to the Paywicket subscription that replaces it."""

from __future__ import annotations

from calendar import monthrange
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import count
from typing import Any

import catalogue


def normalise(row: dict[str, Any]) -> dict[str, Any]:
    if "line_total" not in row:
        return row
    return {
        **row,
        "unit_pence": int("".join(filter(str.isdigit, row["line_total"]))) // row["seats"],
        "joined": "-".join(reversed(row["joined"].split("/"))),
        "flags": row["flags"].upper().split("|"),
    }


def latest(rows: Iterable[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Each account as it stands. An edit does not always repeat the card token."""
    accounts: dict[str, dict[str, Any]] = {}
    for row in sorted(rows, key=lambda row: int(row["revision"])):
        token = row["card_token"] or accounts[row["id"]]["card_token"]
        addons = [name.lower().replace(" ", "_") for name in row["addons"]]
        accounts[row["id"]] = {**normalise(row), "card_token": token, "addons": addons}
    return accounts


def anniversary(joined: date, months: int) -> date:
    years, month = divmod(joined.month - 1 + months, 12)
    last = monthrange(joined.year + years, month + 1)[1]
    return date(joined.year + years, month + 1, min(joined.day, last))


def subscription(account: dict[str, Any], today: date, rules: dict[str, Any]) -> dict[str, Any]:
    annual, coupon = account["term"] == "annual", account["coupon"]
    tier = "press" if rules["press_addon"] in account["addons"] else catalogue.tier(account["plan"])
    early = account["joined"] < rules["promise_date"]
    keeps_price = {
        "all_early": early,
        "annual_only": early and annual,
        "bounced_too": early or account["notice"] == "bounced",
    }[rules["promise"]]
    off = coupon["percent"] if coupon and coupon["until"] >= today.isoformat() else 0
    current = (account["unit_pence"] * (100 - off) + 50) // 100
    joined = date.fromisoformat(account["joined"])
    dates = (anniversary(joined, months) for months in count(0, 12 if annual else 1))
    lead = rules["annual_lead_days" if annual else "lead_days"]
    first = next(day for day in dates if day > today + timedelta(lead))
    return {
        "account": account["id"],
        "tier": tier,
        "term": account["term"],
        "seats": account["seats"] - (account["guests"] if rules["free_guests"] else 0),
        "unit_pence": current if keeps_price else catalogue.list_price(tier, account["term"]),
        "first_charge": first.isoformat(),
    }
