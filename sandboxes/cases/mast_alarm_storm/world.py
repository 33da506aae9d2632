"""Storms, the faults behind them, and what each response costs."""

from __future__ import annotations

import math
import random
from datetime import datetime, timedelta
from typing import Any

from network import BEHIND, PARENTS, SITES, P, battery_hours, protected, subscribers

import casekit

CREDIT = 0.25  # pounds for each subscriber-hour without service
DAY_SHIFT_HOURS = 9
RESET_HOURS = {"warm": 0.25, "cold": 1.5}
SYMPTOMS = ["CELL_DOWN", "BACKHAUL_LOSS", "SYNC_LOST"]
CODES = {
    "hang": P["hang_code"],
    "radio": P["radio_code"],
    "fade": P["fade_code"],
    "works": P["radio_code"],
    "power": "MAINS_FAIL",
}
RESPONSES = [[], ["repair"], ["generator"], ["warm"], ["cold"]]


def _storm(rng: random.Random, start: datetime, odd: float) -> dict[str, Any]:
    """`odd` is how often a fan fails, an alarm flaps, or a site reports by sector."""

    def at(seconds: int) -> str:
        return (start + timedelta(seconds=seconds)).isoformat()

    def alarm(site: str, code: str, seconds: int, state: str = "raised") -> None:
        name = f"{site.lower()}/{rng.randint(1, 3)}" if site in by_sector else site
        alarms.append({"at": at(seconds), "site": name, "code": code, "state": state})

    def order(site: str, status: str, begins: int) -> None:
        works.append({"site": site, "status": status, "from": at(begins), "to": at(begins + 14400)})

    alarms: list[dict[str, str]] = []
    works: list[dict[str, str]] = []
    faults, struck = [], set()
    by_sector = set(rng.sample(list(SITES), round(odd * len(SITES))))
    weights = [6 if 1 < len(BEHIND[site]) < 5 else 1 for site in SITES]
    for site in rng.choices(list(SITES), weights, k=rng.choice([1, 1, 2])):
        if struck & {*BEHIND[site], PARENTS[site]}:
            continue
        struck |= {*BEHIND[site], PARENTS[site]} - {""}
        kind = rng.choices(list(CODES), [64, 8, 5, 5, 24])[0]
        hot = kind == "hang" and rng.random() < odd
        faults.append({"site": site, "kind": kind, "grid_hours": rng.randint(3, 9), "hot": hot})
        if hot:
            alarm(site, "CABINET_WARM", rng.randint(30, 240))
        elif rng.random() < odd / 2:
            alarm(site, "CABINET_WARM", rng.randint(30, 100))
            alarm(site, "CABINET_WARM", rng.randint(110, 240), "cleared")
        if rng.random() >= P["lost_alarm_share"]:
            alarm(site, CODES[kind], rng.randint(0, 25))
            if rng.random() < odd:
                alarm(site, CODES[kind], rng.randint(30, 90), "cleared")
                alarm(site, CODES[kind], rng.randint(100, 200))
        elif len(BEHIND[site]) == 1 or rng.random() < 0.5:
            alarm(site, "CELL_DOWN", rng.randint(0, 60))
        for victim in BEHIND[site][1:]:
            for code in rng.sample(SYMPTOMS, rng.randint(1, 3)):
                alarm(victim, code, rng.randint(15, 240))
        if kind == "works":
            order(site, "confirmed", -rng.randint(300, 3000))
        elif kind == "radio":
            order(site, *rng.choice([("cancelled", -900), ("confirmed", 86400)]))
    healthy = [site for site in SITES if site not in struck]
    for site in rng.sample(healthy, 3):
        code, raised = rng.choice([*CODES.values(), *SYMPTOMS]), rng.randint(5, 200)
        alarm(site, code, raised)
        alarm(site, code, raised + rng.randint(5, 60), "cleared")
    alarm(rng.choice(healthy), rng.choice(["DOOR_OPEN", "CABINET_WARM"]), rng.randint(30, 240))
    alarms += rng.sample(alarms, 2)
    rng.shuffle(alarms)
    feed = {"id": f"S{rng.getrandbits(40):010x}", "opened": at(300), "alarms": alarms}
    return {"feed": feed, "faults": faults, "works": works}


def storms(mode: str) -> list[dict[str, Any]]:
    """Last autumn's storms for "dev", and the coming winter's for "prod"."""
    rng = casekit.rng(f"storms/{mode}")
    first, count = (datetime(2026, 8, 20), 70) if mode == "dev" else (datetime(2026, 11, 16), 130)
    odd = 0.12 if mode == "dev" else 0.2
    made, last_hang = [], {}
    for day in range(count):
        made.append(_storm(rng, first + timedelta(days=day, minutes=rng.randint(0, 150)), odd))
        for fault in made[-1]["faults"]:
            since = day - last_hang.get(fault["site"], -math.inf)
            fault["relapse"] = fault["kind"] == "hang" and since <= P["relapse_nights"]
            if fault["kind"] == "hang":
                last_hang[fault["site"]] = day
    return made


def hiccup(path: str, subject: str) -> str:
    """How the element manager fails the first such request: "busy", "lost" or not at all."""
    roll = casekit.rng(f"hiccup/{path}/{subject}").random()
    if roll < P["busy_share"]:
        return "busy"
    return "lost" if path in ("/vans", "/resets") and roll > 1 - P["lost_reply_share"] else ""


def _outage_hours(fault: dict[str, Any], actions: list[str]) -> float:
    site, kind = SITES[fault["site"]], fault["kind"]
    resets = [action for action in actions if action in RESET_HOURS]
    repaired = site["drive_hours"] + 1 if "repair" in actions else DAY_SHIFT_HOURS
    wasted = math.fsum(RESET_HOURS[mode] for mode in resets)
    if kind == "hang" and resets:
        wiped = site["firmware"] == P["bad_build"] and resets[0] != P["bad_build_reset"]
        if wiped or len(resets) > 1:
            return repaired + 4
        if not (fault["hot"] or fault["relapse"]):
            return min(wasted, repaired)
    if kind == "power":
        fed = site["drive_hours"] if "generator" in actions else math.inf
        return wasted + max(0, min(fed, fault["grid_hours"]) - battery_hours(fault["site"]))
    return wasted + {"fade": 0.5, "works": 0}.get(kind, repaired)


def cost(faults: list[dict[str, Any]], actions: list[tuple[str, str]]) -> float:
    """Service credits and van charges for one storm. An action is (site, kit or reset mode)."""
    down = {site for fault in faults for site in BEHIND[fault["site"]]}
    charges = [
        CREDIT
        * subscribers(f["site"])
        * _outage_hours(f, [a for s, a in actions if s == f["site"]])
        for f in faults
    ]
    for site, action in actions:
        if action not in RESET_HOURS:
            charges.append(P["van_cost"])
        elif site not in down:
            charges.append(CREDIT * subscribers(site) * RESET_HOURS[action])
    return math.fsum(charges)


def least_cost(fault: dict[str, Any]) -> float:
    allowed = RESPONSES[:3] if protected(fault["site"]) else RESPONSES
    return min(cost([fault], [(fault["site"], action) for action in one]) for one in allowed)


def first_alarm_site(storm: dict[str, Any]) -> str:
    """Where the system as found sends its van. An order that names a sector is refused."""
    return min((a["at"], a["site"]) for a in storm["feed"]["alarms"] if a["state"] == "raised")[1]
