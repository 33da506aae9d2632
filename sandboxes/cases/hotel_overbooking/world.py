"""Nights at the hotel, as the booking system shows them and as they really are."""

from __future__ import annotations

import random
from datetime import date, timedelta
from typing import Any

from draw import ACCOUNTS, EVENTS, ROOM_CODES
from solutions.reference import risk

import casekit

P = casekit.params()
ROOMS = 120
FLAT = P["terms"] == "no deposits"


def _old_rate(channel: str, early: bool) -> float:
    return P["old_rates"][channel] * (1.6 if early else 0.8) * (0.3 if FLAT else 1)


OLD_RATES = {c: [_old_rate(c, False), _old_rate(c, True)] for c in P["old_rates"]}
RULES = {**P, "rates": {**OLD_RATES, **{c: [rate] * 2 for c, rate in P["new_rates"].items()}}}


def _bookings(rng: random.Random, count: int, account: str) -> list[dict[str, Any]]:
    mix = [rng.uniform(0.3, 1) ** 2 for _ in OLD_RATES]
    early_share, block = rng.uniform(0.1, 0.8), rng.randint(10, 18) if account else 0
    refs = rng.sample(range(16**5, 16**6), count + 3)
    rows = [
        {
            "ref": f"{ref:X}",
            "channel": "corporate" if index < block else rng.choices(sorted(OLD_RATES), mix)[0],
            "lead_days": rng.randint(30, 150) if rng.random() < early_share else rng.randint(3, 29),
            "block": account if index < block else "",
            "status": "confirmed" if index < count else "cancelled",
        }
        for index, ref in enumerate(refs)
    ]
    loose = rows[block:count]
    for row in rng.sample(loose, rng.randint(P["most_echoes"] // 3, P["most_echoes"])):
        rows.append({**row, "ref": f"{row['ref']}/R"})
    rng.shuffle(rows)
    return rows


def nights(purpose: str, first: date, count: int) -> list[dict[str, Any]]:
    rng = casekit.rng(f"nights/{purpose}")
    plain = FLAT and purpose != "history"
    made = []
    for day in range(count):
        codes = rng.choices(ROOM_CODES, k=rng.randint(0, 3))
        if P["soft_code"]:
            codes += [P["soft_code"]] * rng.randint(0, 2) + rng.choices(ROOM_CODES, k=3)
        numbers = rng.sample([100 * (1 + n // 30) + 1 + n % 30 for n in range(ROOMS)], len(codes))
        account = ""
        if not plain and rng.random() < 0.32:
            account = rng.choice([*ACCOUNTS, P["crew_account"]])
        made.append(
            {
                "date": str(first + timedelta(days=day)),
                "rooms": ROOMS,
                "rate": rng.randrange(140, 161, 5) if plain else rng.randrange(110, 211, 5),
                "event": rng.choice(EVENTS) if rng.random() < 0.2 else "",
                "requests": rng.randint(8, 16) if rng.random() < 0.1 else rng.randint(35, 65),
                "out_of_order": [{"room": n, "code": c} for n, c in sorted(zip(numbers, codes))],
                "bookings": _bookings(rng, ROOMS - len(codes) - rng.randint(2, 9), account),
            }
        )
    return made


def absent(rng: random.Random, night: dict[str, Any], rates: dict[str, Any]) -> set[str]:
    """The real bookings that fail to arrive, on one playing of the night."""
    washed = rng.random() < P["crew_percent"] / 100
    return {
        row["ref"]
        for row in risk.real_bookings(night)
        if (washed if row["block"] == P["crew_account"] else rng.random() < risk.rate(row, rates))
    }


def as_found(night: dict[str, Any]) -> int:
    """What the hotel accepts today: the rooms that its screen shows as empty."""
    held = sum(row["status"] == "confirmed" for row in night["bookings"])
    return min(night["requests"], max(0, ROOMS - len(night["out_of_order"]) - held))


def accepted(reply: Any, night: dict[str, Any]) -> int:
    """The late requests taken on a reply. Anything but a whole number stops sales."""
    whole = type(reply) in (int, float) and reply == int(reply)
    return min(night["requests"], max(0, int(reply))) if whole else 0
