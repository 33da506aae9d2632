"""What the booking office types in a booking's note, and what it means at the pier."""

from __future__ import annotations

import itertools
import random
from typing import NamedTuple

FOOT = 0.3048
TRAILERS = [
    "+ trailer {metres:g}m",
    "towing {metres:g} metres",
    "TRL {cm:g}cm",
    "caravan {feet}ft",
    "with boat, {overall:g}m overall",
    "horsebox {feet}' (empty)",
    "trailer {comma} m",
]
ROOF_LOADS = ["roof load adds {metres:g}m", "ladders on top, {overall:g}m high"]
LIFTS = ["needs lift", "wheelchair", "can't manage stairs", "w/chair user", "on crutches"]
IDLE = [
    "dog in vehicle",
    "paid",
    "no lift needed",
    "trailer 3m now staying at home",
    "giving a neighbour a lift",
    "ring 10 mins before",
]


class Note(NamedTuple):
    text: str
    trailer: float
    roof: float
    needs_lift: bool


class Clerk:
    """Takes each list of wordings in turn, so that even a short history has them all."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._trailers, self._roofs, self._lifts, self._idle = (
            itertools.cycle(wordings) for wordings in (TRAILERS, ROOF_LOADS, LIFTS, IDLE)
        )

    def note(self, kind: str, length: float, height: float, lift_share: float) -> Note:
        rng, parts, trailer, roof = self._rng, [], 0.0, 0.0
        if kind in ("car", "van") and rng.random() < 0.22:
            wording, trailer = next(self._trailers), rng.choice([2.5, 3.0, 4.5, 6.0])
            feet = round(trailer / FOOT)
            figures = {"cm": trailer * 100, "comma": f"{trailer:.1f}".replace(".", ",")}
            overall = round(length + trailer, 1)
            parts.append(wording.format(metres=trailer, feet=feet, overall=overall, **figures))
            trailer = feet * FOOT if "{feet}" in wording else trailer
        elif kind in ("van", "motorhome") and rng.random() < 0.3:
            roof = rng.choice([0.4, 0.7, 0.8])
            parts.append(next(self._roofs).format(metres=roof, overall=round(height + roof, 1)))
        elif rng.random() < 0.3:
            parts.append(next(self._idle))
        needs_lift = not any("lift" in part for part in parts) and rng.random() < lift_share
        if needs_lift:
            parts.append(next(self._lifts))
        rng.shuffle(parts)
        return Note("; ".join(parts), trailer, roof, needs_lift)
