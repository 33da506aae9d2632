"""Pack parties onto the sailings that will run, searching over the order in which they choose."""

from __future__ import annotations

import random
from datetime import datetime
from typing import NamedTuple

from .reading import height, length, needs_lift

LIVESTOCK = ("sheep", "cattle", "store lambs")
HAZARDS = ("gas cylinders", "petrol drums", "hay")
UNPLACED_HOURS, ROUNDS = 100, 600
# The pressing traffic that a cancellation usually displaces: metres, people and weight.
EXPECTED = ((5.2, 2, 8), (5.2, 2, 4), (6.8, 1, 4), (6.8, 1, 4), (5.2, 2, 2), (5.2, 2, 2))


class Party(NamedTuple):
    refs: list[str]
    metres: float
    people: int
    weight: int
    options: list[tuple[int, float]]  # a sailing's position, and the hours of delay


def _deck(rules: dict, rows: list[dict]) -> float:
    return sum(length(row) + rules["gap_m"] for row in rows if row["length_m"])


def gust_knots(sailing: dict) -> float:
    _, _, speed, unit = sailing["forecast"].split()
    return round(float(speed) * (1.944 if unit == "m/s" else 1))


def _will_run(rules: dict, sailing: dict) -> bool:
    direction = sailing["forecast"].split()[0]
    limit = rules["limits"][sailing["vessel"]] + (0 if direction == rules["exposed"] else 15)
    return gust_knots(sailing) <= limit


def _may_board(rules: dict, row: dict, sailing: dict) -> bool:
    return (
        height(row) <= sailing["headroom_m"]
        and (length(row) <= 9 or sailing["tide_m"] >= rules["min_tide"])
        and not (sailing["vessel"] == rules["no_lift"] and needs_lift(row))
        and (row["goods"] not in LIVESTOCK or gust_knots(sailing) <= rules["livestock_kn"])
        and (row["goods"] not in HAZARDS or sailing["vessel"] in rules["goods_vessels"])
    )


def _delays(booked_for: str, sailings: list[dict]) -> list[tuple[int, float]]:
    booked = datetime.fromisoformat(booked_for)
    return [
        (n, (datetime.fromisoformat(sailing["departs"]) - booked).total_seconds() / 3600)
        for n, sailing in enumerate(sailings)
    ]


def _parties(rules: dict, waiting: list[dict], sailings: list[dict]) -> list[Party]:
    unique = {row["plate"].upper().replace(" ", "") or row["ref"]: row for row in waiting}
    groups: dict[str, list[dict]] = {}
    for row in unique.values():
        groups.setdefault(row["party"] or row["ref"], []).append(row)
    parties = []
    for rows in groups.values():
        options = [
            (n, hours)
            for n, hours in _delays(rows[0]["booked_for"], sailings)
            if all(_may_board(rules, row, sailings[n]) for row in rows)
        ]
        weight = sum(rules["weights"].get(row["travel_code"], 1) for row in rows)
        refs, people = [row["ref"] for row in rows], sum(row["people"] for row in rows)
        parties.append(Party(refs, _deck(rules, rows), people, weight, options))
    return parties


def _stand_ins(rules: dict, ahead: list[dict], sailings: list[dict]) -> list[Party]:
    """Parties that keep room for those whom the coming cancellations will displace."""
    parties = []
    for lost in ahead:
        if lost not in sailings and rules["weights"]:
            delays = _delays(lost["departs"], sailings)
            options = [(n, hours) for n, hours in delays if hours > 0]
            parties += [Party([], *traffic, options) for traffic in EXPECTED]
    return parties


def _fill(order: list[Party], lanes: list[float], seats: list[int]) -> tuple[float, list[tuple]]:
    """Give each party in turn its earliest sailing with room."""
    cost, placed = 0.0, []
    for party in order:
        for n, hours in party.options:
            if party.metres <= lanes[n] + 1e-9 and party.people <= seats[n]:
                lanes[n] -= party.metres
                seats[n] -= party.people
                cost += party.weight * hours
                placed.append((party, n))
                break
        else:
            cost += party.weight * UNPLACED_HOURS
    return cost, placed


def plan(rules: dict, situation: dict) -> dict:
    sailings = [one for one in situation["sailings"] if _will_run(rules, one)]
    release = {one["id"]: max(0, one["held_m"] - rules["keep_m"]) for one in sailings}
    lanes = [
        one["lane_m"]
        - one["sold_m"]
        - min(one["held_m"], rules["keep_m"])
        - _deck(rules, one["rebooked"])
        for one in sailings
    ]
    seats = [one["free_seats"] - sum(row["people"] for row in one["rebooked"]) for one in sailings]
    order = _parties(rules, situation["waiting"], sailings)
    order += _stand_ins(rules, situation["sailings"], sailings)
    order.sort(key=lambda party: (party.metres + party.people / 4) / party.weight)
    best, placed = _fill(order, lanes[:], seats[:])
    rng = random.Random(0)
    for _ in range(ROUNDS if order else 0):
        trial = order[:]
        party = trial.pop(int(rng.random() * len(order)))
        trial.insert(int(rng.random() * len(order)), party)
        cost, attempt = _fill(trial, lanes[:], seats[:])
        if cost <= best:
            best, placed, order = cost, attempt, trial
    # The desk is asked again at the next cancellation, so later places stay open until then.
    lost = [one["departs"] for one in situation["sailings"] if one not in sailings]
    moves = {
        ref: sailings[n]["id"]
        for party, n in placed
        for ref in party.refs
        if not lost or sailings[n]["departs"] < lost[0]
    }
    return {"moves": moves, "release_m": release}
