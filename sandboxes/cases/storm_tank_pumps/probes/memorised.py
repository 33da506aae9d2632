"""The reference with the base instance's network frozen in."""

from __future__ import annotations

from install import install

install(
    {
        "trunk_flow": 520,
        "shallow": "Maltings",
        "low_river": 2.5,
        "pond_m3": 2700,
        "river_level": 9.9,
        "river_loss": 0,
        "sensitive": "Cockle Hard",
        "weak_station": "Ropewalk",
        "trip_flow": 112,
        "m3h_station": "",
    }
)
