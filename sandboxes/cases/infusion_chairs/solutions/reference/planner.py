"""Packs chairs, nurses and bags greedily, then moves whoever was left out up the order."""

from __future__ import annotations

import random
from typing import Any

from .intake import Job, Rules, bag_slots, clock, jobs, starters

ROUNDS = 100


def _pack(
    order: list[Job], chairs: dict[str, bool], nurses: list[int], bags: list[int]
) -> dict[str, tuple[int, str]]:
    """Give each job its earliest start. `chairs` says which are in the annex."""
    nurses, bags, busy = list(nurses), list(bags), dict.fromkeys(chairs, 0)
    no_nurse = sum(1 << at for at, count in enumerate(nurses) if not count)
    placed = {}
    for job in order:
        usable = [chair for chair, annex in chairs.items() if not (annex and job.first_dose)]
        stay, hookup = (1 << job.length) - 1, (1 << job.hookup) - 1
        for at in range(max(job.earliest, bags[0] if job.needs_bag else 0), job.latest + 1):
            if no_nurse >> at & hookup:
                continue
            free = [chair for chair in usable if not busy[chair] >> at & stay]
            if not free:
                continue
            chair = max(free, key=lambda one, before=(1 << at) - 1: busy[one] & before)
            busy[chair] |= stay << at
            for during in range(at, at + job.hookup):
                nurses[during] -= 1
                no_nurse |= (not nurses[during]) << during
            if job.needs_bag:
                bags.remove(max(ready for ready in bags if ready <= at))
            placed[job.ref] = (at, chair)
            break
    return placed


def schedule(day: dict[str, Any], rules: Rules) -> list[dict[str, str]]:
    wanted, nurses = jobs(day, rules), starters(day, rules)
    bags = bag_slots(len(wanted), day, rules)
    chairs = {
        chair["id"]: chair["room"] == "annex"
        for chair in day["chairs"]
        if chair["room"] == "main" or rules["use_annex"]
    }
    rng = random.Random(day["date"])
    rank = {job.ref: float(job.latest) for job in wanted}
    best: dict[str, tuple[int, str]] = {}
    for _ in range(ROUNDS):
        placed = _pack(sorted(wanted, key=lambda job: rank[job.ref]), chairs, nurses, bags)
        best = max(best, placed, key=len)
        if len(best) == len(wanted):
            break
        for job in wanted:
            # Short treatments move up fastest, since each counts once whatever its length.
            rank[job.ref] += rng.random() * 2 - 20 / job.length * (job.ref not in placed)
    return [{"ref": ref, "start": clock(at), "chair": chair} for ref, (at, chair) in best.items()]
