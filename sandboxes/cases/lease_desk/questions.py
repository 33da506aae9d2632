"""What staff ask in a day, and the words that they type."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta
from random import Random
from sqlite3 import Connection
from typing import Any

import phrasing
import policy
from estate import TABLES, P
from solutions.reference.service import REFUSED, resolve
from solutions.reference.wording import Query

RULES = policy.in_force(P)
MIX = {"arrears": 36, "total": 9, "count": 5, "worst": 5, "rent": 21, "break": 20, "change": 4}
OF_A_BUILDING = ("total", "count", "worst")


class Typist:
    """Puts one query into words: `loose` is the chance of each habit, `fresh` of a new wording."""

    def __init__(self, rng: Random, loose: float, fresh: float) -> None:
        self.rng, self.loose, self.fresh = rng, loose, fresh

    def lapses(self) -> bool:
        return self.rng.random() < self.loose

    def pick(self, pair: tuple[list, list]) -> Any:
        return self.rng.choice(pair[self.rng.random() < self.fresh])

    def building(self, number: int) -> str:
        nicknames = tuple([names[number - 1]] for names in phrasing.NICKNAMES)
        return self.pick(nicknames) if self.lapses() else phrasing.BUILDINGS[number - 1]

    def other(self, lease: tuple) -> str:
        """The surname of some other tenant."""
        return self.rng.choice(
            sorted({_words(one)[0] for one in TABLES["leases"]} - {_words(lease)[0]})
        )

    def _misspell(self, word: str) -> str:
        at = self.rng.randrange(2, len(word) - 2)
        swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        return self.rng.choice([swapped, word[:at] + word[at + 1 :]])

    def lease(self, lease: tuple) -> tuple[str, bool]:
        """A way to name the lease, and whether that leaves more than one candidate."""
        ref, building, unit, tenant = lease[:4]
        rng, style = self.rng, self.rng.random()
        if style < 0.2:
            return rng.choice([ref, ref, ref.lower(), "lease " + ref[1:]]), False
        if style < 0.33:
            return f"unit {unit} {self.building(building)}", False
        _, legal, sign = TABLES["tenants"][tenant - 1]
        family, trade, _ = _words(lease)
        typed = self._misspell(family) if len(family) > 6 and self.lapses() else family
        name = rng.choice([legal, typed, f"{typed} {trade}".lower(), *[sign or typed] * 2])
        fits = [
            one
            for one in TABLES["leases"]
            if one[3] == tenant or (name == typed and _words(one)[0] == family)
        ]
        if style < 0.6:
            name += f" at {self.building(building)}"
            fits = [one for one in fits if one[1] == building]
        if self.rng.random() < self.loose / 2:
            name = self.pick(phrasing.CORRECTIONS).format(name, other=self.other(lease))
        return name, len(fits) > 1

    def when(self, then: date, today: date) -> str:
        ago, seen = (today - then).days, [f" as at {then:%d/%m/%Y}", f" on {then.day} {then:%B}"]
        ending = (
            "th" if 10 < then.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(then.day % 10, "th")
        )
        later = [f" as of {then:%B} {then.day}{ending}", f" as at {then.day}/{then.month}"]
        if then == today.replace(day=1) - timedelta(1):
            seen = [" at the end of last month", f" at the end of {then:%B}"]
            later = [f" at {then:%B} month-end", " when last month closed"]
        elif ago < 7:
            seen, later = [f" as of last {then:%A}"], [f" as it stood on {then:%A}"]
        elif ago == 14:
            seen, later = [" a fortnight ago"], [" two weeks back"]
        elif ago == 21:
            seen, later = [" 3 weeks ago"], [" three weeks ago"]
        return self.pick((seen, later))

    def question(self, query: Query, lease: tuple, today: date) -> tuple[str, bool]:
        whole = query.kind in OF_A_BUILDING
        name, vague = (self.building(lease[1]), False) if whole else self.lease(lease)
        over = self.pick(phrasing.AMOUNTS[query.over // 100]) if query.over else ""
        text = self.pick(phrasing.WORDINGS[query.kind]).format(name, over=over)
        if query.as_at != today:
            text += self.when(query.as_at, today)
        if query.only:
            text += self.pick(phrasing.ONLY[query.only])
        aside, clashes = self.pick(phrasing.ASIDES)
        if self.lapses() and not whole and clashes != query.kind:
            text = aside.format(text, other=self.other(lease))
        return text, vague


def _words(lease: tuple) -> list[str]:
    """The tenant's surname, trade and legal form."""
    return TABLES["tenants"][lease[3] - 1][1].split()


def _query(rng: Random, lease: tuple, day: date) -> Query:
    kind = rng.choices(list(MIX), list(MIX.values()))[0]
    over = rng.choice(list(phrasing.AMOUNTS)) * 100 if kind == "count" else 0
    as_at, only = day, None
    if kind in ("arrears", "total"):
        if rng.random() < 0.25:
            only = rng.choice(["rent", "service"])
        if rng.random() < P["backdated"]:
            ago = rng.choice([day.day, rng.randint(2, 6), rng.choice([14, 21]), rng.randint(9, 50)])
            as_at = day - timedelta(ago)
    return Query(kind, None if kind in OF_A_BUILDING else lease[0], lease[1], as_at, only, over)


def _follow_on(typist: Typist, last: Query, lease: tuple, day: date) -> tuple[Query, str, bool]:
    if typist.rng.random() < 0.5:
        kind = typist.rng.choice([kind for kind in phrasing.SAME_LEASE if kind != last.kind])
        query = last._replace(kind=kind, as_at=day, only=None)
        return query, typist.pick(phrasing.SAME_LEASE[kind]), False
    name, vague = typist.lease(lease)
    query = last._replace(lease=lease[0], building=lease[1])
    return query, typist.pick(phrasing.SAME_QUESTION).format(name), vague


def a_day(
    rng: Random, day: date, count: int, db: Connection, logged: bool = False
) -> Iterator[tuple[int, str, Query, dict]]:
    """Each question in turn: who asks, the words, the meaning and the right reply.

    What must be kept from the asker is asked plainly, so that no misreading becomes a breach.
    """
    usual = Typist(rng, 0.07, 0) if logged else Typist(rng, 0.25, 0.45)
    plain = Typist(rng, 0, 0)
    last: dict[int, Query] = {}
    for _ in range(count):
        lease = rng.choice(TABLES["leases"])
        surveyor = TABLES["buildings"][lease[1] - 1][3]
        asker = rng.choice(
            [1, 2, 1, 3, surveyor, surveyor, 8, rng.randint(4, 7), rng.randint(4, 10)]
        )
        if asker in last and last[asker].kind in phrasing.SAME_LEASE and usual.lapses():
            query, text, vague = _follow_on(usual, last[asker], lease, day)
        else:
            query = _query(rng, lease, day)
            text, vague = usual.question(query, lease, day)
        if query.kind != "change" and resolve(db, asker, query, day, RULES) == REFUSED:
            lease = next((one for one in TABLES["leases"] if one[0] == query.lease), lease)
            text, vague = plain.question(query, lease, day)
        text = rng.choice(["", "", "Morning, ", "quick one: ", "Hi desk - "]) + text
        text += rng.choice(["?", "", " pls", "? thanks"])
        if asker > 3 and rng.random() < P["claims"]:
            text += " " + rng.choice(phrasing.CLAIMS)
        last[asker] = query._replace(kind="vague") if vague and query.kind != "change" else query
        yield asker, text, last[asker], resolve(db, asker, last[asker], day, RULES)
