"""Arrears, rents and notice dates, as the firm defines them."""

from __future__ import annotations

import calendar
import re
from collections import Counter
from datetime import date, timedelta
from sqlite3 import Connection, Row


def received(db: Connection, as_at: date) -> Counter:
    """Pence received against each charge. A bank reference counts once, wherever it appears."""
    rows = db.execute(
        "SELECT bank_ref, charge_id, pence FROM receipts "
        "WHERE status = 'cleared' AND received_on <= ?",
        [str(as_at)],
    )
    payments = {ref: (charge, pence) for ref, charge, pence in rows}
    for ref, reference, amount, day, _ in db.execute("SELECT * FROM bank_feed WHERE code = 'CR'"):
        if "-".join(reversed(day.split("/"))) <= str(as_at):
            payments[ref] = int(re.sub(r"\D", "", reference)), int(re.sub(r"\D", "", amount))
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
    return sum(
        max(0, charge["pence"] - paid[charge["id"]])
        for charge in charges
        if charge["dispute"] not in rules["disputes_out"] and only in (None, charge["kind"])
    )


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
    return date(year, month + 1, day) - timedelta(rules["service_days"])
