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
UNLISTED = ("dead_card", "leftover", "slip")
SLIPS = ("text revisions", "no token", "loose add-ons", "bare id")


def book(purpose: str, size: int = 130, today: date = CUTOVER) -> list[Account]:
    """One wave of accounts. The `UNLISTED` fields never leave the service."""
    rng = casekit.rng(f"book:{purpose}")
    accounts = []
    for index, number in enumerate(rng.sample(range(10000, 99999), size)):
        plan = rng.choice(["solo", "solo", "founders", "team", "team", "agency"])
        term = "annual" if rng.random() < 0.3 else "monthly"
        year, month = rng.randint(2019, 2025), rng.randint(1, 12)
        day = min(rng.choice([*range(1, 32), 30, 31, 31]), calendar.monthrange(year, month)[1])
        if index % 16 == 2:  # a yearly renewal is near
            due = today + timedelta(rng.randint(14, 50))
            term, month, day = "annual", due.month, due.day
        seats = 1 if plan == "solo" else rng.randint(2, 18)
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
                "seats": seats,
                "guests": rng.randrange(seats) if rng.random() < 0.22 else 0,
                "unit_pence": pence * (10 if term == "annual" else 1),
                "coupon": coupon if rng.random() < 0.25 else None,
                "joined": date(year, month, day).isoformat(),
                "addons": [name for name in ADDONS if rng.random() < 0.14],
                "flags": [code for code in FLAGS if rng.random() < 0.07],
                "notice": "bounced" if rng.random() < 0.2 else "delivered",
                "card_token": f"tok_{rng.getrandbits(40):010x}",
                "dead_card": index % 19 == 0,
                "leftover": index % 31 == 1,
                "slip": "",
            }
        )
    _add_slips(accounts, each=7 if purpose == "prod" else 1)
    return sorted(accounts, key=lambda account: account["id"])


def _add_slips(accounts: list[Account], each: int) -> None:
    """Every wave has every kind of untidy record, on accounts where it matters."""
    p = casekit.params()
    plain = [one for one in accounts if movable(one, p) and not one["leftover"]]
    for account, slip in zip(plain, SLIPS * each):
        account["slip"] = slip
        if slip == "bare id":
            account["leftover"] = True
        elif slip == "text revisions":
            account["revision"] += 8
        elif slip == "loose add-ons":
            account["addons"] = sorted({*account["addons"], p["press_addon"]})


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
    lead = p["annual_lead_days"] if account["term"] == "annual" else p["lead_days"]
    return bool((renewals(account, today)[0] - today).days <= lead)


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
        "seats": account["seats"] - account["guests"],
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
            "account": one["id"][3:] if one["slip"] == "bare id" else one["id"],
            "seats": one["seats"],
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
        row = {key: value for key, value in account.items() if key not in UNLISTED}
        revision = rng.randrange(1, row["revision"])
        older = {**row, "revision": revision, "seats": row["seats"] + 2, "status": "active"}
        if account["slip"] == "text revisions":
            row["revision"], older["revision"] = str(row["revision"]), "9"
        elif account["slip"] == "no token":
            row["card_token"] = None
        elif account["slip"] == "loose add-ons":
            row["addons"] = [name.replace("_", " ").title() for name in row["addons"]]
        rows += [row, older] if account["slip"] or rng.random() < 0.2 else [row]
    rng.shuffle(rows)
    for row in rows:
        if p["mixed_export"] and rng.random() < 0.5:
            row["line_total"] = f"£{row.pop('unit_pence') * row['seats'] / 100:,.2f}"
            row["joined"] = date.fromisoformat(row["joined"]).strftime("%d/%m/%Y")
            row["flags"] = "|".join(row["flags"]).lower()
    return rows
