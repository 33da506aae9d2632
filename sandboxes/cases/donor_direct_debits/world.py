"""A month's donors, and what their banks really do. Days count working days from 1 October."""

from __future__ import annotations

from datetime import date, timedelta
from typing import Any, NamedTuple

import casekit

_DATES = [date(2026, 10, 1) + timedelta(n) for n in range(35)]
DAYS = [day.isoformat() for day in _DATES if day.weekday() < 5]
TAGS = ("amber", "heron", "linen", "slate")
SOURCES = ("airshow", "doorstep", "quayside", "roadshow")
FUNDS_LAST = 4  # calendar days after pay day
NEVER = 999


class Donor(NamedTuple):
    gift: dict[str, Any]  # as the charity's database has it
    mandates: list[str]  # the live one last
    due: int
    pence: int  # the most that may be taken
    trouble: str
    pay_day: int
    ended: int  # the day on which the mandate ends
    told: int  # the day on which the bureau reports that, or a move
    delay: int  # working days before an unpaid debit is reported
    quotes_ref: bool  # whether the bank's unpaid notices carry our reference

    @property
    def moved(self) -> int:
        """The day on which any move is reported."""
        return self.told if self.ended == NEVER else 0


def _misread(mandate: str, kind: int) -> str:
    """A mandate as keyed from a handwritten form."""
    return (mandate.replace("0", "O"), mandate.replace("1", "l"), mandate[3:])[kind % 3]


def donors(purpose: str, count: int = 240, slips: int = 1) -> list[Donor]:
    """`slips` scales how many mandates are misread, and how many banks leave out our reference."""
    params, rng = casekit.params(), casekit.rng(purpose)
    numbers = rng.sample(range(100000, 999999), count * 4)
    troubles = {
        "": 42,
        "no_funds": params["short_share"],
        "empty": 3,
        "bank_error": 6,
        "refused": 5,
        "cancelled": 4,
        "deceased": 3,
    }
    people = []
    misread = silent = 0
    for _ in range(count):
        moves = rng.choices([0, 1, 2], [100, params["moved_share"], params["moved_share"] / 3])[0]
        mandates = [f"SAR{numbers.pop()}" for _ in range(1 + moves)]
        due_date = date(2026, 10, rng.randint(1, 14))
        due = next(n for n, day in enumerate(DAYS) if day >= due_date.isoformat())
        pence = rng.choice([500, 800, 1000, 1000, 1250, 1500, 1999, 2500, 3000])
        typed = mandates[0]
        if rng.random() < 0.08:
            typed = rng.choice([typed.lower(), f"SAR {typed[3:]}", f"SAR-{typed[3:]} "])
        if misread < 3 * slips and "01 "[misread % 3] in mandates[0] + " ":
            typed, misread = _misread(mandates[0], misread), misread + 1
        source = rng.choice([*SOURCES, params["yard_source"]])
        from_yard = source == params["yard_source"]
        gift = {
            "gift_id": f"G{numbers.pop()}",
            "mandate": typed,
            "due": due_date.isoformat(),
            "amount": f"{pence / 100:.2f}",
            "new_amount": "",
            "letter_sent": "",
            "segment": rng.choice(["retired", "working", "working"]),
            "source": source,
            "tags": ";".join(tag for tag in TAGS if rng.random() < 0.07),
        }
        if rng.random() < 0.22:
            changed, notice = pence + rng.choice([-200, 300, 500, 1000]), rng.randint(1, 34)
            gift["new_amount"] = f"{changed / 100:.2f}"
            gift["letter_sent"] = (due_date - timedelta(notice)).isoformat()
            if changed < pence or notice >= params["notice_days"]:
                pence = changed
        trouble = rng.choices(list(troubles), list(troubles.values()))[0]
        ended, told = NEVER, max(0, due - rng.randint(0, 6))
        if trouble in ("cancelled", "deceased"):
            ended = due - rng.randint(0, 5)
            told = max(0, ended + rng.randint(0, 5))
        pay_day = params["pension_day" if gift["segment"] == "retired" else "wage_day"]
        if from_yard and gift["segment"] == "working":
            pay_day = params["yard_day"]
        delay = rng.choice([2, 2, 3, 4])
        silent += trouble == "no_funds"
        quotes_ref = trouble != "no_funds" or silent > 4 * slips
        people.append(
            Donor(gift, mandates, due, pence, trouble, pay_day, ended, told, delay, quotes_ref)
        )
    return sorted(people, key=lambda donor: donor.gift["gift_id"])


def bounce(donor: Donor, mandate: str, day: int, first: bool) -> str:
    """Why the donor's bank returns a debit, or "" if it pays."""
    if day >= donor.ended:
        return donor.trouble
    if mandate != donor.mandates[-1]:
        return "moved"
    if donor.mandates[1:] and day < donor.moved + casekit.params()["settle_days"]:
        return "moved"
    if donor.trouble == "refused" or (donor.trouble == "bank_error" and first):
        return donor.trouble
    in_funds = 0 <= (date.fromisoformat(DAYS[day]) - _DATES[donor.pay_day - 1]).days <= FUNDS_LAST
    short = donor.trouble == "empty" or (donor.trouble == "no_funds" and not in_funds)
    return "no_funds" if short else ""
