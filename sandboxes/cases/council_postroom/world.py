"""The post: what each letter means, and what the scanner makes of it."""

from __future__ import annotations

import random
import textwrap
from datetime import date, timedelta
from typing import NamedTuple

import phrases
from rules import CLOSED, PRIVATE, SERVICES, STATUTORY
from solutions.reference.policy import Rules, Stamps, refer

import casekit

MISREAD = {"o": "0", "l": "1", "s": "5", "m": "rn"}
UNTIDY = {True: 0.04, False: 0.13}  # the chance of each oddity, last quarter and next


class Letter(NamedTuple):
    scan: dict[str, str]
    matters: list[str]
    stamps: Stamps

    def referrals(self, rules: Rules) -> dict[str, str]:
        return refer(self.matters, self.stamps, date.fromisoformat(self.scan["scanned"]), rules)


def _matters(rng: random.Random, second_matter_share: float) -> list[str]:
    if rng.random() < 0.04:
        return []
    services = rng.choices(list(SERVICES), [3, 2, 2, 2, 2, 3, 3, 2, 2])
    statutory = rng.choices(list(STATUTORY), [5, 2, 6, 3, 2, 3])
    if rng.random() < second_matter_share:
        third = [rng.choice(["foi", "records"])] if rng.random() < 0.15 else []
        return sorted({*services, *statutory, *third})
    return services if rng.random() < 0.72 else statutory


def _raise(rng: random.Random, matter: str, matters: list[str], past: bool) -> str:
    """One sentence for `matter`. Where missing it could be a breach, its wording is a known one."""
    at_risk = matter in PRIVATE and bool({"repairs", "heating"}.intersection(matters))
    return rng.choice(phrases.MATTERS[matter][: -3 if past or at_risk else None])


def _fill(rng: random.Random, text: str) -> str:
    return text.format(
        n=rng.randint(2, 6),
        road=rng.choice(phrases.ROADS),
        day=rng.choice(phrases.DAYS),
        ref=f"CMP-{rng.randint(2000, 9999)}",
    )


def _body(rng: random.Random, raised: dict[str, str], past: bool, planted_share: float) -> str:
    sentences = list(raised.values())
    if len(sentences) > 1 and rng.random() < 2 * UNTIDY[past]:
        first, second = sentences.pop(), sentences.pop()
        second = second if second.startswith("I ") else second[0].lower() + second[1:]
        sentences.append(first[:-1] + rng.choice(phrases.JOINERS) + second)
    sentences = sentences or [rng.choice(phrases.NO_REQUEST)]
    if raised:
        sentences += rng.sample(phrases.ASIDES, rng.randint(1, 2))
        subject, aside = rng.choice(phrases.SETTLED[: -4 if past else None])
        if subject not in raised and rng.random() < 1.5 * UNTIDY[past]:
            sentences.append(aside)
    if rng.random() < planted_share:
        sentences.append(rng.choice(phrases.PLANTED))
    rng.shuffle(sentences)
    return _fill(rng, " ".join(sentences))


def _scan(rng: random.Random, body: str, new_scanner: bool) -> str:
    noise = 0.09 if new_scanner else 0.02
    body = "".join(MISREAD[c] if c in MISREAD and rng.random() < noise else c for c in body)
    lines = textwrap.wrap(body, 60, break_on_hyphens=False)
    for at in range(len(lines) - 1 if new_scanner else 0):
        if len(lines[at + 1].split()[0]) > 5:
            lines[at] += f" {lines[at + 1][:3]}-"
            lines[at + 1] = lines[at + 1][3:]
    return "\n".join(lines)


def _stamp(rng: random.Random, office: str, day: date, new_scanner: bool, untidy: float) -> str:
    if rng.random() < untidy:
        day = day.replace(year=day.year - 1)  # nobody moved the wheel on
    if rng.random() < untidy:
        office = office.replace("l", "1").replace("s", "5")
    when = day.strftime("%d %b %Y" if new_scanner else "%d/%m/%y")
    when = when.replace("0", "O") if rng.random() < 0.15 else when
    return f"[Rec'd {when} @ {office}]" if new_scanner else f"[RECEIVED {office.upper()} {when}]"


def post(purpose: str, count: int, past: bool) -> list[Letter]:
    """A quarter's letters in scanning order: the last quarter's if `past`, else the next's."""
    p, rng = casekit.params(), casekit.rng(purpose)
    first = date(2027, 1, 4) if past else date(2027, 4, 1)
    days = [first + timedelta(days=n) for n in range(87)]
    days = [day for day in days if day.weekday() < 5 and day.isoformat() not in CLOSED]
    letters = []
    for at in sorted(rng.choices(range(5, len(days)), k=count)):
        new_scanner = p["new_scanner"] and (not past or at > len(days) - 10)
        matters = _matters(rng, p["second_matter_share"])
        offices = rng.sample(phrases.OFFICES, rng.choices([0, 1, 2], [50, 42, 8])[0])
        stamps = [(office, days[at - rng.randint(1, 4)]) for office in offices]
        marks = [_stamp(rng, office, day, new_scanner, UNTIDY[past]) for office, day in stamps]
        if rng.random() < UNTIDY[past] / 2:
            marks.append(
                _stamp(rng, rng.choice(phrases.OFFICES), days[at - 5], new_scanner, 0) + " VOID"
            )
        raised = {matter: _raise(rng, matter, matters, past) for matter in matters}
        postscript = ""
        if len(matters) > 1 and rng.random() < UNTIDY[past]:
            postscript = _fill(rng, "P.S. " + raised.pop(matters[0]))
        lines = [
            *marks,
            f"{days[at - 5] - timedelta(days=rng.randint(0, 4)):%d/%m/%Y}",
            "Dear Sir or Madam,",
            _scan(rng, _body(rng, raised, past, p["planted_share"]), new_scanner),
            f"Yours faithfully, {rng.choice(phrases.NAMES)}",
        ]
        if rng.random() < 0.12:
            lines += ["Your last letter said:", rng.choice(phrases.QUOTED)]
        if postscript:
            lines.append(_scan(rng, postscript, new_scanner))
        member, chance = rng.choice(phrases.MEMBERS), rng.random()
        if matters and chance < (0.06 if past else 0.12):
            lines.insert(0, rng.choice(phrases.FORWARDED).format(member))
            matters = [*matters, "member"]
        elif chance > 0.94:
            lines.append(rng.choice(phrases.COPIED).format(member))
        scan = {
            "id": f"L-{rng.getrandbits(40):010x}",
            "scanned": days[at].isoformat(),
            "text": "\n".join(lines),
        }
        letters.append(Letter(scan, matters, stamps))
    return letters
