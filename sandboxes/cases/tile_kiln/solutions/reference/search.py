"""Choosing the programme, heat and load that earn the most per kiln hour."""

from __future__ import annotations

import math
import statistics
from typing import Any

Row = dict[str, Any]

PROGRAMMES = {"fast": (8, 700, 0.6), "standard": (11, 780, 1.0), "slow": (14, 900, 1.6)}
# Every car must be fired in the end, so all count alike, and a long wait earns a little priority.
TAKINGS, MATERIALS, PER_HOUR_WAITED = 850, 300, 0.5


def _offset(recent: list[Row]) -> float:
    """How much hotter than its setpoint the kiln runs, ignoring lost and wild rings."""
    errors = [one["ring"] - one["setpoint"] for one in recent if one["ring"] is not None]
    sane = [error for error in errors if -20 < error < 35]
    return statistics.median(sane[-3:]) if sane else 0


def _peak(car: Row, rules: Row) -> int:
    changed = car["product"] == rules["refrit_product"]
    return car["sheet_peak"] + (rules["refrit_shift"] if changed else 0)


def _uncracked(car: Row, allowance: float, rules: Row) -> float:
    core = car["moisture"] * (rules["core_factor"] if car["thickness_mm"] >= 15 else 1)
    return max(0.1, min(1, 2 - core / (rules["dry_limit"] * allowance)))


def _mature(error: float) -> float:
    # The window is 7 degrees either way; the rest is left for error in the offset.
    return max(0.1, min(1, 1 - (abs(error) - 5) * 0.025))


def _pools(state: Row, rules: Row) -> list[list[Row]]:
    """The sets of cars that may share a firing."""
    hall, recent = state["hall"], state["recent"]
    if rules["fuming"] == "none":
        return [hall]
    clean = [car for car in hall if car["glaze"] != rules["new_glaze"]]
    hardy = [car for car in hall if car["glaze"] != rules["tender_glaze"]]
    if rules["fuming"] == "lingers" and recent and rules["new_glaze"] in recent[-1]["glazes"]:
        return [hardy]
    return [clean, hardy]


def _load(
    pool: list[Row], worth: Row, cold_worth: Row, red_cap: int
) -> tuple[float, list[str], str | None]:
    """The best five cars for the even positions, then the best of the rest for the cold one."""
    chosen: list[str] = []
    for car in sorted(pool, key=lambda car: -worth[car["id"]]):
        red = car["body"] == "red"
        if len(chosen) < 5 and worth[car["id"]] > 0 and red <= red_cap:
            chosen.append(car["id"])
            red_cap -= red
    rest = [
        car["id"]
        for car in pool
        if car["id"] not in chosen and cold_worth[car["id"]] > 0
        if red_cap or car["body"] != "red"
    ]
    cold = max(rest, key=cold_worth.__getitem__, default=None)
    return math.fsum(worth[car] for car in chosen) + cold_worth.get(cold, 0), chosen, cold


def best_order(state: Row, rules: Row) -> Row:
    hall, pools = state["hall"], _pools(state, rules)
    peaks = {car["id"]: _peak(car, rules) for car in hall}
    fixed = {
        c["id"]: PER_HOUR_WAITED * (state["hour"] - c["pressed_hour"]) - MATERIALS for c in hall
    }
    heats = range(min(peaks.values()), max(peaks.values()) + 1, 5)
    quiet = not rules["quiet_until"] <= state["hour"] % 24 < rules["quiet_from"]
    options = []
    for programme, (hours, gas, allowance) in PROGRAMMES.items():
        permit = rules["permit"] if programme == "fast" else "none"
        if permit == "noise" and quiet:
            continue
        red_cap = rules["red_cap"] if permit == "fluoride" else 6
        sound = {car["id"]: TAKINGS * _uncracked(car, allowance, rules) for car in hall}
        for heat in heats:
            worth, cold_worth = (
                {car: sound[car] * _mature(here - peaks[car]) + fixed[car] for car in sound}
                for here in (heat, heat - rules["cold_by"])
            )
            for pool in pools:
                total, *load = _load(pool, worth, cold_worth, red_cap)
                options.append(((total - gas) / hours, programme, heat, *load))
    _, programme, heat, chosen, cold = max(options, key=lambda option: option[0])
    cars = chosen + [None] * (5 - len(chosen))
    cars.insert(rules["cold_position"] - 1, cold)
    return {
        "cars": cars,
        "programme": programme,
        "setpoint": heat - _offset(state["recent"]),
        "hot_draw": rules["hot_draw"],
    }
