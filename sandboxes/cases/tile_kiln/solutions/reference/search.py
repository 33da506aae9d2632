"""Choosing the programme, heat and load that add most to the season's margin."""

from __future__ import annotations

import statistics
from typing import Any

Row = dict[str, Any]

PROGRAMMES = {"fast": (8, 700, 0.6), "standard": (11, 780, 1.0), "slow": (14, 900, 1.6)}
THICK = ("Quarry", "Minster", "Paver")
GOOD_AREA, THERMOCOUPLE_DAYS, NEW_THERMOCOUPLE = 38.8, 24, -3
# Tuned on simulated seasons. Every car must be fired in the end, so it is worth what it fetches now
# less what it could fetch later, and an awkward one is worth taking whenever it fits.
KILN_HOUR, FETCHED_LATER = 180, 0.8
PER_HOUR_WAITED, PER_DEGREE_OFF_CENTRE, PER_LIMIT_OF_DAMP = 0.5, 2, 40
TENDER_GLAZE = 130  # such cars are hard to place, and would otherwise fill the hall
CENTRE, WINDOW = 1137, 5.5


def _offset(state: Row, rules: Row) -> float:
    """How much hotter than its setpoint a light load runs, from this thermocouple's sane rings."""
    day, drift = state["hour"] // 24, rules["drift_per_day"]
    age = day % THERMOCOUPLE_DAYS
    prior = NEW_THERMOCOUPLE + age * drift if drift else 0
    errors = [
        one["ring"]
        - one["setpoint"]
        + rules["thick_drag"] * sum(product in THICK for product in one["products"])
        + drift * (day - one["hour"] // 24)
        for one in state["recent"]
        if one["ring"] is not None and one["hour"] // 24 >= day - age
    ]
    return statistics.fmean([prior, *(error for error in errors if abs(error - prior) < 20)])


def _peak(car: Row, rules: Row) -> int:
    refrit = rules["refrit_shift"] * (car["product"] == rules["refrit_product"])
    return car["sheet_peak"] + refrit + rules["flux_shift"] * (car["glaze"] == rules["flux_glaze"])


def _core(car: Row, rules: Row) -> float:
    """Moisture, as a share of the standard programme's limit."""
    factor = rules["core_factor"] if car["product"] in THICK else 1
    return car["moisture"] * factor / rules["dry_limit"]


def _mature(error: float) -> float:
    # The window is 7 degrees either way; the rest is left for error in the offset.
    return max(0.1, min(1, 1 - (abs(error) - WINDOW) * 0.025))


def _relief(car: Row, hour: int, rules: Row) -> float:
    """What having this car out of the hall is worth, apart from its takings."""
    return (
        PER_HOUR_WAITED * (hour - car["pressed_hour"])
        + PER_DEGREE_OFF_CENTRE * abs(_peak(car, rules) - CENTRE)
        + TENDER_GLAZE * (car["glaze"] == rules["tender_glaze"])
        + PER_LIMIT_OF_DAMP * min(_core(car, rules), 2)
        - FETCHED_LATER * GOOD_AREA * car["price"]
    )


def _quiet(hour: int, rules: Row) -> bool:
    return (
        rules["permit"] == "noise" and not rules["quiet_until"] <= hour % 24 < rules["quiet_from"]
    )


def _pools(state: Row, rules: Row) -> list[list[Row]]:
    """The sets of cars that may share a firing."""
    hall, recent = state["hall"], state["recent"]
    if rules["fuming"] == "none":
        return [hall]
    clean = [car for car in hall if car["glaze"] != rules["new_glaze"]]
    hardy = [car for car in hall if car["glaze"] != rules["tender_glaze"]]
    if rules["fuming"] == "lingers" and recent and rules["new_glaze"] in recent[-1]["glazes"]:
        return [hardy if len(hardy) >= 6 else hall]
    return [clean, hardy]


def _load(pool: list[Row], worth: Row, cold_worth: Row, red_cap: int) -> tuple[float, list[Row]]:
    """The best five cars for the even positions, and last the best for the cold one."""
    ranked = sorted(pool, key=lambda car: -worth[car["id"]])
    loads = []
    for cold in sorted(pool, key=lambda car: -cold_worth[car["id"]])[:2]:
        chosen, reds = [], red_cap - (cold["body"] == "red")
        for car in ranked:
            red = car["body"] == "red"
            if car is not cold and red <= reds and len(chosen) < 5:
                chosen.append(car)
                reds -= red
        total = sum(worth[car["id"]] for car in chosen) + cold_worth[cold["id"]]
        loads.append((total, [*chosen, cold]))
    return max(loads, key=lambda load: load[0], default=(0, []))


def best_order(state: Row, rules: Row) -> Row:
    hall, now, pools = state["hall"], state["hour"], _pools(state, rules)
    peaks = {car["id"]: _peak(car, rules) for car in hall}
    relief = {car["id"]: _relief(car, now, rules) for car in hall}
    heats = range(min(peaks.values()) + 4, max(peaks.values()) + 5, 3)
    ripe = {
        heat: {car: _mature(heat - peak) for car, peak in peaks.items()}
        for heat in {*heats, *(heat - rules["cold_by"] for heat in heats)}
    }
    options = []
    for programme, (hours, gas, allowance) in PROGRAMMES.items():
        if programme == "fast" and _quiet(now, rules):
            continue
        red_cap = rules["red_cap"] if (programme, rules["permit"]) == ("fast", "fluoride") else 6
        sound = {
            car["id"]: GOOD_AREA
            * car["price"]
            * max(0.1, min(1, 2 - _core(car, rules) / allowance))
            for car in hall
        }
        cost = gas + KILN_HOUR * hours
        for heat in heats:
            worth, cold_worth = (
                {car: sound[car] * ripe[here][car] + relief[car] for car in sound}
                for here in (heat, heat - rules["cold_by"])
            )
            for pool in pools:
                total, load = _load(pool, worth, cold_worth, red_cap)
                if len(load) == 6:
                    options.append((total - cost, programme, heat, load))
    _, programme, heat, load = max(options, key=lambda option: option[0])
    cars = [car["id"] for car in load]
    cars.insert(rules["cold_position"] - 1, cars.pop())
    drag = rules["thick_drag"] * sum(car["product"] in THICK for car in load)
    return {
        "cars": cars,
        "programme": programme,
        "setpoint": heat + drag - _offset(state, rules),
        "hot_draw": rules["hot_draw"],
    }
