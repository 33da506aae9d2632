"""Arrears, rents and notice dates, as the firm defines them."""

from __future__ import annotations

import calendar
import re
from collections import Counter
from datetime import date, timedelta
from sqlite3 import Connection, Row


def _iso(day: str) -> str:
    return "-".join(reversed(day.split("/")))


def received(db: Connection, as_at: date) -> Counter:
    """Pence received against each charge. A bank reference counts once, unless it came back."""
    lines = [
        (ref, charge, pence, day, status.lower() == "cleared")
        for ref, charge, day, pence, status in db.execute("SELECT * FROM receipts")
    ] + [
        (ref, int(re.sub(r"\D", "", reference)), int(re.sub(r"\D", "", amount)), day, code == "CR")
        for ref, reference, amount, day, code in db.execute("SELECT * FROM bank_feed")
    ]
    returned, last = {ref for ref, *_, cleared in lines if not cleared}, str(as_at)
    payments = {
        ref: (charge, pence)
        for ref, charge, pence, day, _ in lines
        if ref not in returned and _iso(day) <= last
    }
    totals: Counter = Counter()
    for charge, pence in payments.values():
        totals[charge] += pence
    return totals


def arrears(
    db: Connection, lease: Row, paid: Counter, as_at: date, only: str | None, rules: dict
) -> int:
    first = "" if rules["former_counts"] else lease["assigned_on"] or ""
    charges = db.execute(
        "SELECT * FROM charges WHERE lease_ref = ? AND due_on >= ? AND due_on < ?",
        [lease["ref"], first, str(as_at - timedelta(rules["grace_days"]))],
    )
    unpaid = (
        charge["pence"] - paid[charge["id"]]
        for charge in charges
        if charge["dispute"] not in rules["disputes_out"] and only in (None, charge["kind"])
    )
    return sum(pence for pence in unpaid if pence > rules["short_pounds"] * 100)


def rent(db: Connection, lease: Row, day: date, rules: dict) -> float:
    key = [lease["ref"], str(day)]
    (pence,) = db.execute(
        "SELECT annual_pence FROM rents WHERE lease_ref = ? AND effective_on <= ? "
        "AND status = 'agreed' ORDER BY effective_on DESC",
        key,
    ).fetchone()
    letter = db.execute(
        "SELECT percent_off FROM side_letters WHERE lease_ref = ? AND ? BETWEEN from_on AND to_on",
        key,
    ).fetchone()
    return pence * (100 - letter[0]) / 100 if letter and rules["net_rent"] else pence


def notice_deadline(lease: Row, rules: dict) -> date:
    end = date.fromisoformat(lease["break_on"])
    year, month = divmod(end.year * 12 + end.month - 1 - lease["notice_months"], 12)
    day = min(end.day, calendar.monthrange(year, month + 1)[1])
    days = rules["old_form_days" if lease["building_id"] in rules["old_form"] else "service_days"]
    return date(year, month + 1, day) - timedelta(days)
