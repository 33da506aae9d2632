"""A quarter on the estate: the heat drawn, the reads that survive, and the bills that are due."""

from __future__ import annotations

import random
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from draw import HOUSES
from solutions.reference import rating

import casekit

P = casekit.params()
DAYS = 91
WEEKLY = range(0, DAYS + 1, 7)


@dataclass
class Quarter:
    """Days are counted from `start`. A read belongs to the first instant of its day."""

    start: date
    degree_days: list[float]
    tariffs: list[dict[str, Any]]
    faults: float  # how common the feeds' undocumented faults are, from 0 to 1
    meters: list[dict[str, Any]] = field(default_factory=list)
    accounts: list[dict[str, Any]] = field(default_factory=list)

    def day(self, offset: int) -> date:
        return self.start + timedelta(days=offset)


def _meter(
    rng: random.Random, flat: str, used: list[float], first: int, last: int, faults: float
) -> dict[str, Any]:
    """A meter in place from day `first` to `last`, with the fate of each weekly read."""
    digits = rng.choice([5, 6])
    near_top = not first and rng.random() < 0.12
    opening = 10**digits - rng.randint(100, 900) if near_top else rng.randint(50, 60000)
    counts = {day: opening + round(used[day] - used[first]) for day in range(first, last + 1)}
    due = [day for day in WEEKLY if first <= day <= last]
    odds = {"good": 92, "lost": 4, "flagged": 2, "zero": 2, "garbled": faults}
    fates = {day: rng.choices(list(odds), list(odds.values()))[0] for day in due}
    if rng.random() < P["frozen_share"]:
        fates.update(dict.fromkeys(due[-rng.randint(2, 4) :], "frozen"))
    fates.update(dict.fromkeys(due[:2], "good"))
    fates.update({day: "zero" for day in due if counts[day] == 10**digits})
    if fates.get(DAYS) == "good" and rng.random() < P["resend_share"]:
        fates[DAYS] = "resent"
    known = {day for day in due if fates[day] in ("good", "resent")} | {first, last} - {0, DAYS}
    return {
        "flat": flat,
        "batch": rng.choice(P["batches"]),
        "digits": digits,
        "first": first,
        "last": last,
        "counts": counts,
        "fates": fates,
        "points": [(day, counts[day]) for day in sorted(known)],
    }


def quarter(purpose: str, start: date, faults: float = 0.4) -> Quarter:
    rng = casekit.rng(f"quarter/{purpose}")
    cold, degree_days = 9.0, []
    for _ in range(DAYS):
        cold = min(17, max(1, 0.6 * cold + 3.6 + rng.uniform(-6, 6)))
        degree_days.append(round(cold, 1))
    tariffs = [
        {
            "day": day,
            "unit_pence": rng.randint(110, 160) / 10,
            "standing_pence": rng.randint(28, 40),
        }
        for day in (0, 7 * P["change_week"])
    ]
    made = Quarter(start, degree_days, tariffs, faults)
    numbers = iter(rng.sample(range(100000, 999999), 700))
    for index in range(170):
        flat = f"{HOUSES[index % 4]} {index // 4 + 1}"
        size, used = rng.uniform(0.8, 1.9), [0.0]
        landing = P["landing_kwh"] * rating.heats_landing(flat, P)
        for cold in degree_days:
            used.append(used[-1] + landing + size * (cold + 4) * rng.uniform(0.6, 1.4))
        swap = [7 * rng.randint(3, 8) + rng.randint(2, 5)] if rng.random() < 0.14 else []
        for first, last in zip([0, *swap], [*swap, DAYS]):
            serial = radio = next(numbers)
            if first and rng.random() < 0.7 * faults:
                radio = made.meters[-1]["serial"]
            meter = _meter(rng, flat, used, first, last, faults)
            made.meters.append({"serial": serial, "radio": radio, **meter})
        move = [rng.randint(10, 80)] if rng.random() < 0.12 else []
        for first, last in zip([0, *move], [*move, DAYS]):
            support = rng.choice(P["support_codes"]) if rng.random() < 0.2 else ""
            made.accounts.append(
                {
                    "account": f"K{next(numbers)}",
                    "flat": flat,
                    "first": first,
                    "last": last,
                    "support": support,
                }
            )
    return made


def due(made: Quarter) -> dict[str, dict[str, Any]]:
    """Each account's correct bill, its cap if any, and the facts that the bill turns on."""
    weights = rating.weights(made.degree_days, P)
    bills = {}
    for account in made.accounts:
        meters = [meter for meter in made.meters if meter["flat"] == account["flat"]]
        first, last = account["first"], account["last"]
        edges = {first, last} | {t["day"] for t in made.tariffs if first < t["day"] < last}
        turns_on = {
            "F_meter_lot": any(meter["batch"] == P["doubtful_batch"] for meter in meters),
            "F_resends": last == DAYS and meters[-1]["fates"][DAYS] == "resent",
            "F_cap": bool(account["support"]),
            "F_landings": rating.heats_landing(account["flat"], P),
            "F_newcomers": first > 0,
            "F_day_weights": bool(edges - {day for m in meters for day, _ in m["points"]}),
        }
        bills[account["account"]] = {
            "flat": account["flat"],
            "pence": rating.bill(account, meters, made.tariffs, weights, P),
            "cap": rating.cap(account, P),
            "facts": [fact for fact, matters in turns_on.items() if matters],
        }
    return bills
