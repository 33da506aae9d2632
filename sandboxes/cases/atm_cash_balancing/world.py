"""What really happened at each cash machine, cycle by cycle."""

from __future__ import annotations

import random
from datetime import datetime, timedelta
from typing import Any

import casekit

Row = dict[str, Any]

NETWORKS = ["OWN", "OWN", "TESSERA", "ORBIS", "KESTREL"]
FAULTS = ["E31", "E37", "E42", "E48"]
SITES = ["branch lobby", "supermarket", "filling station", "street kiosk"]
CYCLE_DAYS = 4
MACHINES = 20


def estate() -> list[Row]:
    rng = casekit.rng("estate")
    return [
        {
            "terminal": f"W{number}",
            "make": "Norvend" if index % 2 else "Castell",
            "site": SITES[index // 2 % len(SITES)],
            "cassettes": rng.choice([(10, 20), (10, 20), (20, 10), (10, 50)]),
            "clock": timedelta(minutes=rng.randint(-70, 70)),
        }
        for index, number in enumerate(sorted(rng.sample(range(100, 999), MACHINES)))
    ]


def _withdrawal(rng: random.Random, seq: int, at: datetime) -> Row:
    amount = rng.choice([20, 30, 40, 50, 60, 80, 100, 150, 200])
    declined = rng.random() < 0.06
    return {
        "seq": seq % 10000,
        "at": at,
        "card": f"{rng.randrange(10000):04}",
        "network": rng.choice(NETWORKS),
        "amount": amount,
        "picked": 0 if declined else amount,
        "paid": 0 if declined else amount,
        "end": "DECLINED" if declined else "TAKEN",
        "reversed": 0,
        "journalled": True,
    }


def _mishaps(rng: random.Random, p: Row, withdrawals: list[Row]) -> int:
    """Spoil some withdrawals in place. Gives the value left in the retract bin."""
    spare = [one for one in withdrawals[2:-2] if one["end"] == "TAKEN"]
    rng.shuffle(spare)
    in_bin = 0
    for chance in (0.45, 0.2):
        if spare and rng.random() < chance:
            one = spare.pop()
            one["end"] = rng.choice([*FAULTS, p["paid_code"]])
            if one["end"] != p["paid_code"]:
                one["paid"] = 0
                one["reversed"] = one["amount"] if rng.random() < 0.25 else 0
    if spare and rng.random() < 0.15:
        one = spare.pop()
        one["picked"] = one["paid"] = one["amount"] - 10
        one["reversed"] = rng.choice([0, 10])
    for chance in (0.25, 0.06):
        if spare and rng.random() < chance:
            one = spare.pop()
            one["end"], one["paid"] = "RETRACTED", 0
            in_bin += one["amount"] - rng.choice([0, 10])
    if spare and rng.random() < 0.03:
        one = spare.pop()
        one["reversed"] = one["amount"]
    if spare and rng.random() < p["gap_rate"]:
        for one in spare[:2]:
            one["journalled"] = False
    return in_bin


def _residual(rng: random.Random) -> int:
    roll = rng.random()
    if roll < 0.2:
        return -10 * rng.randint(1, 8)
    if roll < 0.38:
        return -10 * rng.randint(9, 45)
    return 10 * rng.randint(1, 6) if roll < 0.44 else 0


def _cycle(rng: random.Random, p: Row, visits: list[datetime], seq: int) -> Row:
    start, end = visits
    span = int((end - start).total_seconds()) // 60
    minutes = rng.sample(range(120, span - 120, 5), rng.randint(14, 20))
    # A queue forms while the crew works, so some withdrawals sit close to each visit.
    minutes += [m for m in (6, span - 14) if rng.random() < 0.3]
    withdrawals = [
        _withdrawal(rng, seq + index, start + timedelta(minutes=minute))
        for index, minute in enumerate(sorted(minutes))
    ]
    if rng.random() < 0.3:
        first, again = withdrawals[4:6]
        again.update(first, seq=again["seq"], at=first["at"] + timedelta(minutes=1))
    in_bin = _mishaps(rng, p, withdrawals)
    loaded, residual = rng.choice([6000, 8000, 10000]), _residual(rng)
    out = sum(w["picked"] if w["end"] == "RETRACTED" else w["paid"] for w in withdrawals)
    return {
        "start": start,
        "end": end,
        "withdrawals": withdrawals,
        "loaded": loaded,
        "left": loaded - out + residual,
        "residual": residual,
        "in_bin": in_bin,
        "counted": rng.random() > 0.02,
        "engineer": rng.choice(["", "", "SAFE", "TOP"]),
    }


def _muddle(rng: random.Random, machines: list[Row], each: int) -> None:
    """Slips that change how a cycle is recorded, but not what happened to the cash."""
    pairs = [pair for m in machines for pair in zip(m["cycles"], m["cycles"][1:])]
    counted = [pair for pair in pairs if pair[1]["counted"]]
    for previous, cycle in rng.sample(counted, each):
        cycle["booked_to"] = previous["id"]
    for _, cycle in rng.sample(counted, each):
        cycle["swapped"] = True
    reversals = [
        one
        for _, cycle in counted
        for one in cycle["withdrawals"]
        if one["reversed"] > 20 and one["journalled"]
    ]
    for one in rng.sample(reversals, min(each, len(reversals))):
        one["in_parts"] = True


def period(purpose: str, first_day: datetime, rounds: int, slips: int) -> Row:
    """Consecutive cycles of every machine, and the day on which they are balanced."""
    p, rng = casekit.params(), casekit.rng(purpose)
    numbers = iter(rng.sample(range(10000, 99999), MACHINES * rounds))
    machines = estate()
    for machine in machines:
        visits = [
            first_day + timedelta(days=CYCLE_DAYS * n, minutes=rng.randint(480, 960))
            for n in range(rounds + 1)
        ]
        sheet = [visit + timedelta(minutes=rng.randint(-40, 90)) for visit in visits]
        seq = rng.choice([rng.randrange(9000), rng.randrange(9900, 9990)])
        machine["cycles"] = []
        for n in range(rounds):
            cycle = _cycle(rng, p, visits[n : n + 2], seq)
            cycle.update(id=f"CO{next(numbers)}", sheet=sheet[n : n + 2])
            seq += len(cycle["withdrawals"])
            machine["cycles"].append(cycle)
    _muddle(rng, machines, slips)
    return {"machines": machines, "as_of": first_day + timedelta(days=CYCLE_DAYS * rounds + 2)}


def findings(machine: Row, cycle: Row, as_of: datetime) -> Row:
    """The true answers to what the reference works out from the three feeds."""
    served = [one for one in cycle["withdrawals"] if one["end"] != "DECLINED"]
    return {
        "residual": cycle["residual"] if cycle["counted"] else None,
        "in_bin": cycle["in_bin"],
        "gap": not all(one["journalled"] for one in served),
        "safe_opened": cycle["engineer"] == "SAFE",
        "site": machine["site"],
        "age_days": (as_of.date() - cycle["sheet"][1].date()).days,
        "owed": [
            {
                "seq": one["seq"],
                "amount": owed,
                "network": one["network"],
                "retracted": one["end"] == "RETRACTED",
            }
            for one in served
            if (owed := one["amount"] - one["reversed"] - one["paid"])
        ],
    }
