"""What really happened on site in one quarter, and what the suppliers billed for it."""

from __future__ import annotations

from datetime import date, datetime, time, timedelta
from random import Random

from draw import SUPPLIERS
from solutions.reference.valuation import (
    Entry,
    Hire,
    Invoice,
    day_shares,
    discount,
    rate_on,
    working,
)
from terms import agreed_terms

import casekit

P = casekit.params()
TERMS = agreed_terms(P)
HOLIDAYS = {date(2027, *day) for day in [(1, 1), (3, 26), (3, 29), (5, 3), (5, 31)]}
SITES = ["Canal Street", "Moss Lane", "Priory School", "Ferry Road", "Kiln Farm", "Station Yard",
         "Holt Bridge", "Saxon Way", "Quarry Bank", "Elm Surgery",
         "North Dock", "Vicarage Field"]  # fmt: skip
RATES = {
    "excavator": 210,
    "dumper": 110,
    "roller": 90,
    "telehandler": 170,
    "crane": 420,
    "MEWP": 150,
}
TALL = ("telehandler", "crane", "MEWP")
_accounts = casekit.rng("accounts")
ACCOUNTS = {code: str(_accounts.randrange(10**7, 10**8)) for code in SUPPLIERS}


def _after(day: date, days: int) -> date:
    day += timedelta(days)
    while not working(day, HOLIDAYS):
        day += timedelta(1)
    return day


def _off_hire(rng: Random, hire: Hire) -> date:
    """Add the emails that end the hire, and give the day of collection."""

    def send(day: date, hour: int, kind: str) -> None:
        hire.notices.append((datetime.combine(day, time(hour, rng.randint(1, 59))), kind))

    asked = _after(hire.start, rng.randint(35, 75))
    if rng.random() < 0.2:
        early = _after(hire.start, rng.randint(8, 20))
        send(early, 8, "request")
        send(early, 13, "number")
        send(_after(early, 1), 7, "withdrawn")
    hour = rng.randint(7, 15)
    send(asked, hour, "request")
    if rng.random() < 0.8:
        lag = rng.choice([0, 1, 2, 4, 5])
        send(_after(asked, lag), rng.randint(8, 16) if lag else hour + 1, "number")
    collected = _after(asked, rng.randint(8, 14))
    if rng.random() < 0.3:
        send(_after(asked, 7), 7, "request")
    send(collected, rng.randint(8, 16), "collected")
    hire.notices.sort()
    return asked


def _diary(rng: Random, hire: Hire, until: date) -> None:
    for n in range((until - hire.start).days):
        day, luck = hire.start + timedelta(n), rng.random()
        if not working(day, HOLIDAYS):
            if luck < 0.04:
                hire.diary[day] = Entry("worked")
        elif luck < P["breakdown_rate"]:
            kind = "damage" if rng.random() < 0.2 else "fault"
            hire.diary[day] = Entry(kind, rng.choice([1, 2, 3, 4, 5, 6, 8, 8]), rng.random() < 0.7)
        elif hire.machine in TALL and luck > 1 - P["wind_rate"]:
            hire.diary[day] = Entry("wind")


def _bill(rng: Random, hire: Hire, months: list[date]) -> list[Invoice]:
    """Each month is billed fairly or with the supplier's usual liberties."""
    invoices, collected = [], hire.notices[-1][0].date()
    for opens, closes in zip(months, months[1:]):
        first, last = max(opens, hire.start), min(closes - timedelta(1), collected)
        terms = {**TERMS, "signers": ["NB", "DK", "SO", "RW"]}
        if rng.random() < P["overrun_rate"]:
            terms["stops_on"] = "collected"
        if rng.random() < 0.7:
            terms.update(down_hours=24, wind_percent=100)
        if rng.random() < 0.8:
            terms["long_percent"] = 0
        shares = day_shares(hire, first, last, terms, HOLIDAYS)
        if not sum(shares.values()):
            continue
        rate = rate_on(hire, first, terms) + (5 if rng.random() < 0.04 else 0)
        transport = hire.transport if first == hire.start or rng.random() < 0.06 else 0
        periods = [(first, closes)]
        if rng.random() < P["rebill_rate"]:
            periods.append((rng.choice(list(shares)), closes + timedelta(rng.randint(3, 9))))
        for start, issued in periods:
            billed = {day: share for day, share in shares.items() if day >= start}
            days = sum(billed.values()) / 100
            off = round(
                sum(billed[day] * rate * discount(hire, day, terms) for day in billed) / 100, 2
            )
            net = round(days * rate + transport - off, 2)
            if days:
                invoices.append(
                    Invoice(
                        "", issued, hire.fleet, start, max(shares), net, transport, days, rate, off
                    )
                )
            transport = 0
    return invoices


def quarter(purpose: str, month: int, exchanges: int) -> tuple[dict[str, Hire], list[Invoice]]:
    """The hires by fleet number, and their invoices. Some machines are exchanged mid-hire."""
    rng, hires, invoices = casekit.rng(purpose), {}, []
    months = [date(2027, month + n, 1) for n in range(4)]
    places = rng.sample([(site, machine) for site in SITES for machine in RATES], 60)
    fleet = rng.sample(range(1000, 9999), 60 + exchanges)
    for n, number in enumerate(fleet[:60]):
        site, machine = places[n]
        hire = Hire(
            order=f"PO{month}{410 + n}",
            site=site,
            supplier=sorted(SUPPLIERS)[n % 3],
            fleet=f"F{number}",
            machine=machine,
            start=_after(months[0], rng.randint(0, 14)),
            rate=RATES[machine] + 5 * rng.randint(-3, 6),
            transport=rng.choice([120, 180, 260]),
        )
        if rng.random() < 0.25:
            signer = rng.choice(["NB", "DK", "SO", "RW"])
            hire.variations.append((months[1], hire.rate + 5 * rng.randint(3, 8), signer))
        if n < exchanges:
            hire.exchange = _after(hire.start, rng.randint(24, 30)), f"F{fleet[60 + n]}"
        _diary(rng, hire, _off_hire(rng, hire))
        hires[hire.fleet] = hire
        invoices += _bill(rng, hire, months)
    numbers = rng.sample(range(10000, 99999), len(invoices))
    named = [
        one._replace(number=f"{hires[one.fleet].supplier}-{number}")
        for one, number in zip(invoices, numbers)
    ]
    return hires, sorted(named)
