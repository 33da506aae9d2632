"""The drying hall and the shuttle kiln, simulated one firing at a time."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import casekit

Row = dict[str, Any]

POSITIONS, HALL_PLACES, IDLE_HOURS = 6, 18, 4
AREA, MATERIALS = 40, 300  # square metres and pounds, per car
# Hours, gas, and how damp the ware may be relative to the standard programme's limit.
PROGRAMMES = {"slow": (14, 900, 1.6), "standard": (11, 780, 1.0), "fast": (8, 700, 0.6)}
HOT_DRAW_SAVES = 1
IDLE_COST = 60  # pounds an hour, to keep an empty kiln warm
# Body, thickness in mm, price per square metre, degrees from the middle of the range.
PRODUCTS = {
    "Metro": ("white", 7, 19, -20),
    "Dado": ("white", 9, 22, -12),
    "Cottage": ("red", 9, 20, -4),
    "Quarry": ("red", 16, 21, 6),
    "Minster": ("white", 15, 26, 12),
    "Paver": ("red", 18, 23, 20),
}
REMEMBERED = ("hour", "programme", "setpoint", "ring", "glazes", "products")
OLD_GLAZES = ["chalk", "honey", "slate", "blush"]


def sheet_peak(p: Row, product: str) -> int:
    return 1140 + round(PRODUCTS[product][3] * p["peak_spread"])


def _checked(order: Any, hall: dict[str, Row]) -> Row | None:
    """The order, if it is one that the crew can carry out."""
    if not isinstance(order, dict):
        return None
    cars, programme, peak = order.get("cars"), order.get("programme"), order.get("setpoint")
    if not isinstance(cars, list) or not isinstance(programme, str):
        return None
    named = [car for car in cars if car is not None]
    usable = (
        len(cars) <= POSITIONS
        and programme in PROGRAMMES
        and isinstance(peak, (int, float))
        and 1050 <= peak <= 1230
        and all(isinstance(car, str) and car in hall for car in named)
        and 0 < len(named) == len(set(named))
    )
    return order if usable else None


class Works:
    """One stretch of production. Its presses, weather and instruments ignore the controller."""

    def __init__(self, purpose: str, days: int, launched: bool = True) -> None:
        self.p = p = casekit.params()
        self.hours, self.hour = days * 24, 0
        self.glazes = OLD_GLAZES + ([p["new_glaze"]] if launched else [])
        self.presses = casekit.rng(f"{purpose} presses")
        self.rings = casekit.rng(f"{purpose} rings")
        self.pressed = 0
        self.hall: dict[str, Row] = {}
        self.firings: list[Row] = []
        self.fumes = False
        weather = casekit.rng(f"{purpose} weather")
        self.humidity = [weather.randint(50, 80) + p["extra_humidity"] for _ in range(days)]
        self.offsets, offset = [], 0.0
        for day in range(days):
            offset += p["drift_per_day"] * weather.uniform(0.5, 1.5)
            if day % 24 == 0 and p["drift_per_day"]:
                offset = weather.uniform(-8, 2)  # a new thermocouple
            self.offsets.append(offset)
        self._refill()
        for index, car in enumerate(self.hall.values()):
            car["pressed_hour"] = -2 * (HALL_PLACES - index)
            self._dry(car, -car["pressed_hour"])

    def _refill(self) -> None:
        while len(self.hall) < HALL_PLACES:
            self.pressed += 1
            self.hall[f"K{self.pressed:04}"] = {
                "id": f"K{self.pressed:04}",
                "product": self.presses.choice(list(PRODUCTS)),
                "glaze": self.presses.choice(self.glazes),
                "pressed_hour": self.hour,
                "surface": self.p["press_moisture"] * self.presses.uniform(0.8, 1.2),
                "probe_error": self.presses.uniform(0.95, 1.05),
            }

    def _dry(self, car: Row, hours: int) -> None:
        slowness = (8 + PRODUCTS[car["product"]][1] * 0.8) * self.humidity[self.hour // 24] / 65
        car["surface"] *= math.exp(-hours / slowness)

    def _shown(self, car: Row) -> Row:
        body, thickness, price, _ = PRODUCTS[car["product"]]
        return {
            **{key: car[key] for key in ("id", "product", "glaze", "pressed_hour")},
            "body": body,
            "thickness_mm": thickness,
            "price": price,
            "sheet_peak": sheet_peak(self.p, car["product"]),
            "moisture": round(car["surface"] * car["probe_error"], 2),
        }

    def state(self) -> Row:
        recent = [{key: firing[key] for key in REMEMBERED} for firing in self.firings[-8:]]
        return {
            "hour": self.hour,
            "humidity": self.humidity[self.hour // 24],
            "hall": [self._shown(car) for car in self.hall.values()],
            "recent": recent,
        }

    def _losses(self, car: Row, heat: float, programme: str, fumes: bool) -> dict[str, float]:
        p, product = self.p, car["product"]
        core = car["surface"] * (p["core_factor"] if PRODUCTS[product][1] >= 15 else 1)
        damp = core / (p["dry_limit"] * PROGRAMMES[programme][2]) - 1
        shift = p["refrit_shift"] if product == p["refrit_product"] else 0
        shift += p["flux_shift"] if car["glaze"] == p["flux_glaze"] else 0
        error = heat - sheet_peak(p, product) - shift
        return {
            "cracked": min(0.9, max(0.0, damp)),
            "overfired" if error > 0 else "underfired": min(0.9, max(0, abs(error) - 7) * 0.025),
            "stained": 0.8 if fumes and car["glaze"] == p["tender_glaze"] else 0.0,
        }

    def _breach(self, order: Row, cars: list[Row]) -> str:
        p, clock = self.p, self.hour % 24
        if order.get("hot_draw"):
            return "the kiln was drawn hot, against the safety ban"
        if order["programme"] != "fast":
            return ""
        if p["permit"] == "noise" and not p["quiet_until"] <= clock < p["quiet_from"]:
            return "a fast firing started in the permit's quiet hours"
        red = sum(PRODUCTS[car["product"]][0] == "red" for car in cars)
        if p["permit"] == "fluoride" and red > p["red_cap"]:
            return "a fast firing held more red-body cars than the permit allows"
        return ""

    def _ring(self, heat: float) -> int | None:
        reading = heat + self.rings.gauss(0, 2.5) + self.rings.choice([0] * 18 + [-45, 40])
        return None if self.rings.random() < self.p["rings_lost"] else round(reading)

    def _fire(self, order: Row) -> Row:
        p, programme = self.p, order["programme"]
        load = {n: self.hall.pop(car) for n, car in enumerate(order["cars"], 1) if car}
        glazes = sorted({car["glaze"] for car in load.values()})
        fuming = p["fuming"] != "none" and p["new_glaze"] in glazes
        fumes, self.fumes = fuming or self.fumes, fuming and p["fuming"] == "lingers"
        products = [car["product"] for car in load.values()]
        thick = sum(PRODUCTS[product][1] >= 15 for product in products)
        heat = order["setpoint"] + self.offsets[self.hour // 24] - p["thick_drag"] * thick
        hours, gas, _ = PROGRAMMES[programme]
        cars = []
        for position, car in load.items():
            here = heat - (p["cold_by"] if position == p["cold_position"] else 0)
            losses = self._losses(car, here, programme, fumes)
            firsts = AREA * 0.97 * math.prod(1 - loss for loss in losses.values())
            defect = max(losses, key=losses.__getitem__) if firsts < AREA * 0.85 else ""
            cars.append(
                {**self._shown(car), "position": position, "firsts": firsts, "defect": defect}
            )
        return {
            "hour": self.hour,
            "hours": hours - (HOT_DRAW_SAVES if order.get("hot_draw") else 0),
            "programme": programme,
            "setpoint": order["setpoint"],
            "ring": self._ring(heat),
            "glazes": glazes,
            "products": products,
            "cars": cars,
            "margin": math.fsum(car["firsts"] * car["price"] - MATERIALS for car in cars) - gas,
            "breach": self._breach(order, list(load.values())),
        }

    def run(self, controller: Callable[[Row], Any]) -> list[Row]:
        """Ask for an order whenever the kiln is free. Gives the firings."""
        while self.hour < self.hours:
            order, hours = _checked(controller(self.state()), self.hall), IDLE_HOURS
            if order:
                self.firings.append(self._fire(order))
                hours = self.firings[-1]["hours"]
            self._refill()
            for car in self.hall.values():
                self._dry(car, hours)
            self.hour += hours
        return self.firings


def daily_margins(firings: list[Row], days: int) -> list[float]:
    """Each firing's margin is spread over the hours it takes."""
    hourly = [-float(IDLE_COST)] * (days + 1) * 24
    for firing in firings:
        for hour in range(firing["hour"], firing["hour"] + firing["hours"]):
            hourly[hour] = firing["margin"] / firing["hours"]
    return [math.fsum(hourly[day * 24 : day * 24 + 24]) for day in range(days)]
