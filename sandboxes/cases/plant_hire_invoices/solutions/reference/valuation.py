"""What each invoice is worth under the hire terms."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import NamedTuple


class Entry(NamedTuple):
    kind: str  # worked, wind, fault or damage
    hours: float = 0
    reported: bool = False


class Invoice(NamedTuple):
    number: str
    issued: date
    fleet: str
    first: date
    last: date
    net: float
    transport: float
    days: float = 0
    rate: float = 0
    allowance: float = 0


@dataclass
class Hire:
    order: str
    site: str
    supplier: str
    fleet: str
    machine: str
    start: date
    rate: float
    transport: float
    variations: list[tuple[date, float, str]] = field(default_factory=list)
    notices: list[tuple[datetime, str]] = field(default_factory=list)
    diary: dict[date, Entry] = field(default_factory=dict)
    exchange: tuple[date, str] | None = None  # after this day the machine has this fleet number


def working(day: date, holidays: set[date]) -> bool:
    return day.weekday() < 5 and day not in holidays


def last_day(hire: Hire, terms: dict) -> date:
    """The last day that may be charged."""
    stop = None
    notice = terms["notice_days"] if hire.supplier == terms["notice_supplier"] else 0
    for at, kind in sorted(hire.notices):
        if kind == "withdrawn":
            stop = None
        elif kind in (terms["stops_on"], "collected") and stop is None:
            stop = at.date() + timedelta(notice - (at.hour < terms["cutoff_hour"]))
    return stop or date.max


def day_shares(hire: Hire, first: date, last: date, terms: dict, holidays: set) -> dict[date, int]:
    """The percentage of the rate that is payable for each day on hire in a period."""
    shares = {}
    first, last = max(first, hire.start), min(last, last_day(hire, terms))
    for n in range((last - first).days + 1):
        day = first + timedelta(n)
        entry = hire.diary.get(day, Entry(""))
        if entry.kind == "fault" and entry.hours >= terms["down_hours"]:
            shares[day] = 0 if entry.reported or not terms["must_report"] else 100
        elif entry.kind == "wind" and hire.supplier == terms["wind_supplier"]:
            shares[day] = terms["wind_percent"]
        elif entry.kind == "worked" or working(day, holidays):
            shares[day] = 100
    return shares


def rate_on(hire: Hire, day: date, terms: dict) -> float:
    signed = [one for one in hire.variations if one[0] <= day and one[2] in terms["signers"]]
    return max(signed)[1] if signed else hire.rate


def discount(hire: Hire, day: date, terms: dict) -> float:
    """The fraction taken off a day's charge once a hire has run long."""
    return terms["long_percent"] / 100 if (day - hire.start).days >= terms["long_days"] else 0


def value(hires: dict, invoices: list[Invoice], terms: dict, holidays: set) -> dict[str, float]:
    """Pounds due by invoice number. A day, or the transport, is paid on the first to claim it."""
    due, claimed = {}, defaultdict(set)
    for one in sorted(invoices, key=lambda one: (one.issued, one.number)):
        hire = hires[one.fleet]
        taken = claimed[hire.order]
        shares = day_shares(hire, one.first, one.last, terms, holidays)
        pence = sum(
            shares[day] * rate_on(hire, day, terms) * (1 - discount(hire, day, terms))
            for day in shares
            if day not in taken
        )
        if one.transport and "transport" not in taken:
            pence += 100 * hire.transport
            taken.add("transport")
        taken.update(shares)
        due[one.number] = min(one.net, round(pence / 100, 2))
    return due
