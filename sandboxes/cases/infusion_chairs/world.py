"""The days that the unit is asked to book. Clinics refer more than it can treat."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

import register
from rules import true_rules
from solutions.reference import intake

import casekit

NAMES = {
    "ALVA": "alvatinib",
    "BREN": "brenuximab",
    "CORA": "coraplatin",
    "DELT": "deltarubicin",
    "EVRI": "evritaxel",
    "FENN": "fennotecan",
    "GALO": "galolizumab",
}
STAFF = ["Asha", "Bernie", "Callum", "Dita", "Efua", "Farid", "Greta", "Hamish"]
SHIFTS = [
    ("RN", ["08:00-16:00", "08:00-15:00"], ["12:00-12:30", "11:30-12:00"]),
    ("RN", ["09:00-18:00", "10:00-18:00"], ["13:00-13:30", "13:30-14:00"]),
    ("RN in charge", ["08:00-17:00"], ["12:30-13:00", "12:00-13:00"]),
    ("RN agency", ["08:00-16:00", "08:30-17:00"], ["12:30-13:00", "13:00-14:00"]),
    ("Student", ["09:00-17:00"], ["12:00-13:00"]),
    ("HCA", ["08:00-18:00"], ["13:00-14:00"]),
]
ROTA_NOTES = [
    "in at {morning}",
    "on Ward B till {morning}",
    "not here before {morning}",
    "leaves {afternoon}",
    "only here till {afternoon}",
    "at clinic from {afternoon}",
    "training {span}",
    "lent to Ward B {span}",
    "training {span} cancelled",
    "leaves {afternoon} next week",
    "can stay past {afternoon} if needed",
    "has the drug keys",
]
CHAIR_LOAD, NURSE_LOAD, LAST_USEFUL_BAG, MOST_FIRST_DOSES = 1.15, 1.1, 27, 4


def _typed_time(rng: random.Random, at: int, untidy: float) -> str:
    text = intake.clock(at)
    if rng.random() >= untidy:
        return text
    hour = int(text[:2])
    spoken = f"{(hour - 1) % 12 + 1}{'.30' if at % 4 else ''}{'pm' if hour > 11 else 'am'}"
    return rng.choice([text.replace(":", "."), text.replace(":", ""), spoken])


def _rota_note(rng: random.Random, wording: str) -> str:
    return wording.format(
        morning=rng.choice(["10", "10.30", "11am", "10:30"]),
        afternoon=rng.choice(["2", "2.30", "1.30pm", "14:00"]),
        span=rng.choice(["9-11", "9.30 to 11", "10-11.30", "2-3.30", "11 to 1"]),
    )


def _bloods(rng: random.Random, when: date, old: bool, p: dict[str, Any]) -> str:
    age = p["bloods_days"] + rng.randint(1, 5) if old else rng.randint(1, p["bloods_days"])
    taken = when - timedelta(days=age)
    if rng.random() >= p["untidy_share"]:
        return taken.isoformat()
    typed = [f"{taken:%d/%m}", f"{taken.day} {intake.MONTHS[taken.month - 1].title()}"]
    return rng.choice(typed + ["", "to follow"] * old)


def _request(
    rng: random.Random, serial: int, patient: register.Patient, when: date, p: dict[str, Any]
) -> dict[str, Any]:
    code, returning = patient.regimen, patient.cycle > 1
    cycle = patient.cycle + returning * (when - date(2027, 1, 18)).days // 14
    transport = rng.random() < p["transport_share"]
    flexible = returning and not transport and code != "GALO"
    waits = flexible and rng.random() < 0.25
    old_bloods = flexible and not waits and rng.random() < 0.4
    untidy = rng.random() < p["untidy_share"]
    return {
        "ref": f"R-{serial:05x}",
        "patient": patient.number,
        "revision": 1,
        "status": "active",
        "regimen": rng.choice([NAMES[code], f"{code.lower()} "]) if untidy else code,
        "cycle": rng.choice([f"C{cycle}", f"c{cycle:02d}"]) if untidy else str(cycle),
        "bloods": _bloods(rng, when, old_bloods, p),
        "not_before": _typed_time(rng, rng.randrange(4, 24, 2), p["untidy_share"]) if waits else "",
        "travel": rng.choice(
            ["hospital transport", "PTS", "ambulance"]
            if transport
            else ["own", "taxi", "family", ""]
        ),
    }


def _day(
    rng: random.Random,
    when: date,
    serials: list[int],
    due: list[register.Patient],
    rules: intake.Rules,
    notes: Iterator[str],
    noted: float,
) -> dict[str, Any]:
    p = casekit.params()
    day: dict[str, Any] = {
        "date": when.isoformat(),
        "opens": "08:00",
        "closes": "18:00",
        "chairs": [{"id": f"C{n}", "room": "main"} for n in range(1, 8)]
        + [{"id": f"A{n}", "room": "annex"} for n in (1, 2)],
        "rota": [
            {
                "name": name,
                "role": role,
                "shift": rng.choice(shifts),
                "break": rng.choice(breaks),
                "note": _rota_note(rng, next(notes) if rng.random() < noted else ""),
            }
            for name, (role, shifts, breaks) in zip(rng.sample(STAFF, len(SHIFTS)), SHIFTS)
        ],
    }
    chair_time = CHAIR_LOAD * intake.SLOTS * (9 if rules["use_annex"] else 7)
    nurse_time = NURSE_LOAD * sum(intake.starters(day, rules))
    bags = sum(at <= LAST_USEFUL_BAG for at in intake.bag_slots(intake.SLOTS, day, rules))
    requests, first_doses = [], 0
    while chair_time > 0 and nurse_time > 0:
        new = first_doses < MOST_FIRST_DOSES and rng.random() < 0.13
        patient = register.newcomer(rng) if new else due.pop()
        request = _request(rng, serials.pop(), patient, when, p)
        job = intake.job(request, when, rules)
        if (job.needs_bag and not bags) or job.earliest > job.latest:
            continue
        chair_time, nurse_time = chair_time - job.length, nurse_time - job.hookup
        bags, first_doses = bags - job.needs_bag, first_doses + job.first_dose
        requests.append(request)
        if not job.first_dose and rng.random() < p["amended_share"]:
            request["revision"] = 2
            old = _request(rng, serials.pop(), due.pop(), when, p)
            requests.append({**old, "patient": request["patient"], "cycle": request["cycle"]})
        if rng.random() < p["amended_share"] / 2:
            gone = _request(rng, serials.pop(), due.pop(), when, p)
            notice = {"ref": f"R-{serials.pop():05x}", "revision": 2, "status": "cancelled"}
            requests += [gone, {**gone, **notice}]
    rng.shuffle(requests)
    return {**day, "requests": requests}


def days(purpose: str, first: date, count: int, noted: float = 0.4) -> list[dict[str, Any]]:
    """`noted` is the share of rota lines with a note, which rises in the spring."""
    p, rng = casekit.params(), casekit.rng(purpose)
    dates = [first + timedelta(days=n) for n in range(2 * count + 2)]
    serials = rng.sample(range(16**5), 200 * count)
    rules, patients = true_rules(p), register.patients(p.get("seed", "0"))
    # Taken in turn, so that the history has every kind.
    notes = itertools.cycle(rng.sample(ROTA_NOTES, len(ROTA_NOTES)))
    return [
        _day(rng, when, serials, rng.sample(patients, 200), rules, notes, noted)
        for when in [d for d in dates if d.weekday() < 5][:count]
    ]
