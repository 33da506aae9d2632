"""Chooses whom to treat and when by annealing: take a few patients out, then refill the gap.

What is free of each resource in each quarter hour is one byte of a single integer. Each byte's top
bit is set, and is cleared only by an overdraft, so one subtraction tests a start against them all.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterable
from typing import Any

from .intake import SLOTS, Job, Rules, bag_slots, clock, jobs, starters

ROUNDS = 4000
HOT, COLD = 0.15, 0.05  # in treatments
THRIFT = 0.3  # what an average treatment's use of the unit counts against it
CHAIRS, NURSES, BAGS = 0, SLOTS, 2 * SLOTS
SOLVENT = int.from_bytes(b"\x80" * 3 * SLOTS, "little")


def _one_of(resource: int, times: Iterable[int]) -> int:
    return sum(1 << 8 * (resource + at) for at in times)


def _starts(job: Job) -> dict[int, int]:
    """What the job would use, for each possible start. A bag that is used stays used."""
    return {
        _one_of(CHAIRS, range(at, at + job.length))
        + _one_of(NURSES, range(at, at + job.hookup))
        + _one_of(BAGS, range(at, SLOTS)) * job.needs_bag: at
        for at in range(job.earliest, job.latest + 1)
    }


def _anneal(wanted: list[Job], capacity: list[int], rng: random.Random) -> dict[Job, int]:
    starts = [_starts(job) for job in wanted]
    sizes = [job.length + 2 * job.hookup for job in wanted]
    sizes = [size * len(sizes) / sum(sizes) for size in sizes]
    free = SOLVENT + int.from_bytes(bytes(capacity), "little")
    plan: dict[int, int] = {}
    best = plan
    for done in range(ROUNDS):
        trial, left, gain = dict(plan), free, 0.0
        for n in rng.sample(list(plan), min(len(plan), rng.randint(2, 4))):
            left, gain = left + trial.pop(n), gain - 1 + THRIFT * sizes[n]
        waiting = [n for n in range(len(wanted)) if n not in trial]
        for n in sorted(waiting, key=lambda n: sizes[n] * (0.3 + rng.random())):
            # Pushing a treatment to either end of its range keeps the free time together.
            for use in starts[n] if rng.random() < 0.6 else reversed(starts[n]):
                if (left - use) & SOLVENT == SOLVENT:
                    trial[n], left, gain = use, left - use, gain + 1 - THRIFT * sizes[n]
                    break
        best = max(best, trial, key=len)
        if gain >= (HOT + (COLD - HOT) * done / ROUNDS) * math.log(1 - rng.random()):
            plan, free = trial, left
    return {wanted[n]: starts[n][use] for n, use in best.items()}


def _lanes(plan: dict[Job, int], count: int) -> list[list[Job]]:
    """Each chair's patients. Chairs with a first dose come first, to stay out of the annex."""
    lanes: list[list[Job]] = [[] for _ in range(count)]
    for job in sorted(plan, key=plan.__getitem__):
        vacant = (one for one in lanes if not one or plan[one[-1]] + one[-1].length <= plan[job])
        next(vacant).append(job)
    return sorted(lanes, key=lambda lane: not any(job.first_dose for job in lane))


def schedule(day: dict[str, Any], rules: Rules) -> list[dict[str, str]]:
    wanted = jobs(day, rules)
    chairs = [chair for chair in day["chairs"] if chair["room"] == "main" or rules["use_annex"]]
    chairs.sort(key=lambda chair: chair["room"] != "main")
    bags = bag_slots(len(wanted), day, rules)
    made = [sum(ready <= at for ready in bags) for at in range(SLOTS)]
    capacity = [len(chairs)] * SLOTS + starters(day, rules) + made
    plan = _anneal(wanted, capacity, random.Random(day["date"]))
    return [
        {"ref": job.ref, "start": clock(plan[job]), "chair": chair["id"]}
        for chair, lane in zip(chairs, _lanes(plan, len(chairs)))
        for job in lane
        if chair["room"] == "main" or not job.first_dose
    ]
