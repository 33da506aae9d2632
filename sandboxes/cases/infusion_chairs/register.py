"""The unit's returning patients, and the nursing notes that say who runs at a reduced rate."""

from __future__ import annotations

import random
from datetime import date, timedelta
from typing import NamedTuple

import casekit

REGIMENS = {"ALVA": 4, "BREN": 4, "CORA": 4, "DELT": 4, "EVRI": 2, "FENN": 2, "GALO": 1}
# Each story is a run of notes, oldest first. The last order about the rate stands.
STORIES = {
    (): 60,
    ("slowed",): 12,
    ("slowed", "restored"): 9,
    ("slowed", "restored", "slowed"): 3,
    ("slowed", "passing"): 3,
    ("passing",): 13,
}
WORDS = {
    "slowed": [
        "reduced rate from now on",
        "rate reduced for all remaining cycles",
        "run slow every visit, per registrar",
        "not to have full rate again",
        "did not tolerate normal rate, keep it turned down in future",
        "extended infusion prescribed, ongoing",
        "1/2 speed until further notice",
        "tried full rate, failed, stays on the long protocol",
    ],
    "restored": [
        "back to normal rate from next visit",
        "reduced rate no longer needed",
        "slow running stopped by registrar",
        "rechallenged at full rate, fine, carry on so",
        "off the long protocol",
        "extended infusion discontinued",
    ],
    "passing": [
        "ran slow today only, pump fault",
        "asked about a reduced rate, no change made to the order",
        "line kinked and ran slow, one-off",
        "heart rate reduced on standing, settled",
        "slow on the stairs, offer the lift",
    ],
    "chat": [
        "prefers the window",
        "daughter to be rung when done",
        "anti-sickness tablets given to take home",
        "hearing aid, speak up",
        "weight stable",
        "parking permit renewed",
    ],
}
OPENINGS = ["", "", "", "flushed; ", "seen by Dr; ", "obs fine; ", "tired today; ", "itchy; "]


class Patient(NamedTuple):
    number: str
    regimen: str
    cycle: int
    story: tuple[str, ...]

    @property
    def reduced_rate(self) -> bool:
        return [note for note in self.story if note != "passing"][-1:] == ["slowed"]


def newcomer(rng: random.Random) -> Patient:
    regimen = rng.choices(list(REGIMENS), list(REGIMENS.values()))[0]
    return Patient(f"P{rng.randrange(10**5, 2 * 10**7):08d}", regimen, 1, ())


def patients(seed: str) -> list[Patient]:
    rng = casekit.rng("register", seed)
    stories = rng.choices(list(STORIES), list(STORIES.values()), k=360)
    return [newcomer(rng)._replace(cycle=rng.randint(2, 9), story=story) for story in stories]


def notes(seed: str) -> list[dict[str, str]]:
    """In the order typed, which is not always the order written."""
    rng = casekit.rng("nursing notes", seed)
    rows = []
    for patient in patients(seed):
        written = list(zip(sorted(rng.sample(range(60), len(patient.story))), patient.story))
        written += [(rng.randrange(100), "chat") for _ in range(rng.randrange(3))]
        for day, kind in written:
            digits = patient.number[1:]
            forms = [patient.number, digits, digits.lstrip("0"), f"p{digits[:4]} {digits[4:]}"]
            row = {
                "date": (date(2026, 11, 16) + timedelta(days=day)).isoformat(),
                "patient": rng.choices(forms, [7, 1, 1, 1])[0],
                "note": rng.choice(OPENINGS) + rng.choice(WORDS[kind]),
            }
            rows.append((day + rng.choice([0, 0, 0, 25]), row))
    return [row for _, row in sorted(rows, key=lambda typed: typed[0])]
