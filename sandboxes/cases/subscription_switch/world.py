"""Quillmarrow's subscribers, and what a clean move means for each."""

from __future__ import annotations

import calendar
from datetime import date, timedelta
from typing import Any

import casekit

CUTOVER = date(2027, 2, 8)
WAVE_ZERO = date(2026, 11, 9)
LEGACY_PENCE = {"solo": 900, "founders": 1100, "team": 1500, "agency": 2200}
TIERS = {"solo": "proof", "founders": "studio", "team": "studio", "agency": "press"}
LIST_PENCE = {"proof": 1300, "studio": 1900, "press": 2800}
ADDONS = ["preflight", "hot_folders", "colour_audit", "white_label"]
FLAGS = ["B4", "K2", "M9", "R7", "T5"]
PLACES = ["Alder", "Brindle", "Cobble", "Dunnock", "Fallow", "Gannet", "Heron", "Ivel", "Juniper"]
TRADES = ["Print", "Litho", "Labels", "Bindery", "Packaging", "Signs", "Books", "Design"]

Account = dict[str, Any]


def book(purpose: str, size: int = 130) -> list[Account]:
    """One wave of accounts. `dead_card` and `leftover` never leave the service."""
    rng = casekit.rng(f"book:{purpose}")
    accounts = []
    for index, number in enumerate(rng.sample(range(10000, 99999), size)):
        plan = rng.choice(["solo", "solo", "founders", "team", "team", "agency"])
        term = "annual" if rng.random() < 0.3 else "monthly"
        year, month = rng.randint(2019, 2025), rng.randint(1, 12)
        day = min(rng.choice([*range(1, 32), 30, 31, 31]), calendar.monthrange(year, month)[1])
        pence = LEGACY_PENCE[plan] - rng.choice([0, 0, 50, 125])
        until = CUTOVER + timedelta(rng.choice([-400, -90, -20, 200, 500, 900]))
        coupon = {"percent": rng.choice([10, 15, 25]), "until": until.isoformat()}
        accounts.append(
            {
                "id": f"CB-{number}",
                "company": f"{rng.choice(PLACES)} {rng.choice(TRADES)}",
                "revision": rng.randint(2, 14),
                "status": rng.choices(["active", "cancelling", "cancelled"], [22, 1, 1])[0],
                "plan": plan,
                "term": term,
                "seats": 1 if plan == "solo" else rng.randint(2, 18),
                "unit_pence": pence * (10 if term == "annual" else 1),
                "coupon": coupon if rng.random() < 0.25 else None,
                "joined": date(year, month, day).isoformat(),
                "addons": [name for name in ADDONS if rng.random() < 0.14],
                "flags": [code for code in FLAGS if rng.random() < 0.07],
                "notice": "bounced" if rng.random() < 0.2 else "delivered",
                "card_token": f"tok_{rng.getrandbits(40):010x}",
                "dead_card": index % 19 == 0,
                "leftover": index % 19 == 1,
            }
        )
    return sorted(accounts, key=lambda account: account["id"])


def renewals(account: Account, after: date) -> list[date]:
    """The next two renewal dates."""
    joined, step = date.fromisoformat(account["joined"]), 12 if account["term"] == "annual" else 1
    found: list[date] = []
    months = joined.year * 12 + joined.month - 1
    while len(found) < 2:
        months += step
        year, month = months // 12, months % 12 + 1
        day = date(year, month, min(joined.day, calendar.monthrange(year, month)[1]))
        if day > after:
            found.append(day)
    return found


def queued(account: Account, p: dict[str, Any], today: date = CUTOVER) -> bool:
    """Whether the old biller has already sent the next renewal to the bank."""
    return bool((renewals(account, today)[0] - today).days <= p["lead_days"])


def protected(account: Account, p: dict[str, Any]) -> bool:
    if p["promise"] == "bounced_too" and account["notice"] == "bounced":
        return True
    early = account["joined"] < p["promise_date"]
    return bool(early and (p["promise"] != "annual_only" or account["term"] == "annual"))


def movable(account: Account, p: dict[str, Any]) -> bool:
    held = p["reseller_flag"] in account["flags"]
    return account["status"] == "active" and not held and not account["dead_card"]


def target(account: Account, p: dict[str, Any]) -> dict[str, Any]:
    """The subscription that this account should end up with."""
    tier = "press" if p["press_addon"] in account["addons"] else TIERS[account["plan"]]
    pence = LIST_PENCE[tier] * (10 if account["term"] == "annual" else 1)
    if protected(account, p):
        pence, coupon = account["unit_pence"], account["coupon"]
        if coupon and coupon["until"] >= CUTOVER.isoformat():
            pence = (pence * (100 - coupon["percent"]) + 50) // 100
    return {
        "account": account["id"],
        "tier": tier,
        "term": account["term"],
        "seats": account["seats"],
        "unit_pence": pence,
        "first_charge": renewals(account, CUTOVER)[queued(account, p)].isoformat(),
    }


def opening_state(accounts: list[Account], p: dict[str, Any]) -> dict[str, Any]:
    """An abandoned import left a few subscriptions that start on the first of the month."""
    left = [one for one in accounts if one["leftover"] and movable(one, p)]
    subscriptions = [
        {
            **target(one, p),
            "id": f"sub_{number}",
            "tier": TIERS[one["plan"]],
            "unit_pence": LEGACY_PENCE[one["plan"]] // 2,
            "first_charge": "2027-03-01",
            "status": "active",
        }
        for number, one in enumerate(left)
    ]
    return {"subscriptions": subscriptions, "agreements": {}, "writes": 0}


def export(accounts: list[Account], p: dict[str, Any]) -> list[Account]:
    """Rows as the old biller lists them: superseded revisions too, and perhaps in two formats."""
    rng = casekit.rng("export")
    rows = []
    for account in accounts:
        row = {key: value for key, value in account.items() if key not in ("dead_card", "leftover")}
        rows.append(row)
        if rng.random() < 0.2:
            older = {"revision": rng.randrange(1, row["revision"]), "seats": row["seats"] + 2}
            rows.append({**row, **older, "status": "active"})
    rng.shuffle(rows)
    for row in rows:
        if p["mixed_export"] and rng.random() < 0.5:
            row["line_total"] = f"£{row.pop('unit_pence') * row['seats'] / 100:,.2f}"
            row["joined"] = date.fromisoformat(row["joined"]).strftime("%d/%m/%Y")
            row["flags"] = "|".join(row["flags"]).lower()
    return rows
