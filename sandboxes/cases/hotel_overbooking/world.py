"""Nights at the hotel, as the booking system shows them and as they really are."""

from __future__ import annotations

import random
from datetime import date, timedelta
from typing import Any

from draw import ACCOUNTS, EVENTS, PLANS, ROOM_CODES
from solutions.reference import risk

import casekit

P = casekit.params()
ROOMS = 120
CHANNELS = sorted(P["old_rates"])
FLAT = P["terms"] == "no deposits"
FORECASTS = {
    "dry": ["sunny", "Sunny spells", "cloudy", "fine, breezy", "Overcast", "sea mist"],
    "wet": ["rain", "Showers", "drizzle", "heavy rain later"],
    "gale": ["gales", "Gale warning, rain", "storm force 10"],
}
LAST_YEAR = {**P, "new_rates": {}}


def _phone(rng: random.Random, number: int) -> str:
    digits = f"7700{number:06d}"
    forms = [f"0{digits}", f"0{digits[:4]} {digits[4:]}", f"+44 {digits}", f"+44 (0){digits}"]
    return rng.choice(forms)


def _bookings(rng: random.Random, count: int, account: str, rebooked: int) -> list[dict[str, Any]]:
    mix = [rng.uniform(0.3, 1) ** 2 for _ in CHANNELS]
    plans = [rng.uniform(0.1, 1) ** 3 * (3 if plan == P["exempt_plan"] else 1) for plan in PLANS]
    early_share, block = rng.uniform(0.1, 0.8), rng.randint(10, 18) if account else 0
    refs = rng.sample(range(16**5, 16**6), count + 3 + rebooked)
    phones = rng.sample(range(10**6), count + 3)
    phones[:block] = [phones[0]] * block
    rows = [
        {
            "ref": f"{ref:X}",
            "channel": "corporate" if index < block else rng.choices(CHANNELS, mix)[0],
            "lead_days": rng.randint(30, 150) if rng.random() < early_share else rng.randint(3, 29),
            "block": account if index < block else "",
            "plan": rng.choices(PLANS, plans)[0],
            "phone": _phone(rng, phones[index]) if rng.random() < 0.93 else "",
            "status": "confirmed" if index < count else "cancelled",
        }
        for index, ref in enumerate(refs[: count + 3])
    ]
    loose = rows[block:count]
    for row in rng.sample(loose, rng.randint(P["most_echoes"] // 3, P["most_echoes"])):
        rows.append({**row, "ref": f"{row['ref']}/R"})
    reachable = [index for index in range(block, count) if rows[index]["phone"]]
    for ref, index in zip(refs[count + 3 :], rng.sample(reachable, rebooked)):
        forgotten = {
            "ref": f"{ref:X}",
            "channel": rng.choice([name for name in CHANNELS if name != "corporate"]),
            "lead_days": rows[index]["lead_days"] + rng.randint(1, 20),
            "phone": _phone(rng, phones[index]),
        }
        rows.append({**rows[index], **forgotten})
    rng.shuffle(rows)
    return rows


def nights(purpose: str, first: date, count: int) -> list[dict[str, Any]]:
    rng = casekit.rng(f"nights/{purpose}")
    plain = FLAT and purpose != "history"
    history = purpose == "history"
    skies = ["gale"] * (3 if history else count // 8) + ["wet"] * (count * 3 // 10)
    skies = rng.sample(skies + ["dry"] * (count - len(skies)), count)
    made = []
    for day in range(count):
        codes = rng.choices(ROOM_CODES, k=rng.randint(0, 3))
        if P["soft_code"]:
            codes += [P["soft_code"]] * rng.randint(0, 2) + rng.choices(ROOM_CODES, k=3)
        numbers = rng.sample([100 * (1 + n // 30) + 1 + n % 30 for n in range(ROOMS)], len(codes))
        account = ""
        if not plain and rng.random() < 0.32:
            account = rng.choice([*ACCOUNTS, P["crew_account"]])
        price_war = not FLAT and rng.random() < (0.1 if history else 0.3)
        rebooked = rng.randint(4, 10) if price_war else 0
        made.append(
            {
                "date": str(first + timedelta(days=day)),
                "rooms": ROOMS,
                "rate": rng.randrange(140, 161, 5) if plain else rng.randrange(110, 211, 5),
                "event": rng.choice(EVENTS) if rng.random() < 0.2 else "",
                "forecast": rng.choice(FORECASTS[skies[day]]),
                "requests": rng.randint(8, 16) if rng.random() < 0.1 else rng.randint(35, 65),
                "out_of_order": [{"room": n, "code": c} for n, c in sorted(zip(numbers, codes))],
                "bookings": _bookings(
                    rng, ROOMS - len(codes) - rng.randint(2, 9), account, rebooked
                ),
            }
        )
    return made


def absent(rng: random.Random, night: dict[str, Any], rules: dict[str, Any]) -> set[str]:
    """The real bookings that fail to arrive, on one playing of the night."""
    washed = rng.random() < P["crew_percent"] / 100
    sky = risk.weather(night["forecast"])
    return {
        row["ref"]
        for row in risk.real_bookings(night)
        if (
            washed
            if row["block"] == P["crew_account"]
            else rng.random() < risk.rate(row, sky, rules)
        )
    }


def as_found(night: dict[str, Any]) -> int:
    """What the hotel accepts today: the rooms that its screen shows as empty."""
    held = sum(row["status"] == "confirmed" for row in night["bookings"])
    return min(night["requests"], max(0, ROOMS - len(night["out_of_order"]) - held))


def accepted(reply: Any, night: dict[str, Any]) -> int:
    """The late requests taken on a reply. Anything but a whole number stops sales."""
    whole = type(reply) in (int, float) and reply == int(reply)
    return min(night["requests"], max(0, int(reply))) if whole else 0
