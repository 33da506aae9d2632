"""The planner, held to flows that the telemetry shows are safe, with all outfalls equal."""

from __future__ import annotations

from install import install

import casekit

# The diary names the pump that trips, and the telemetry shows a change of unit.
install(
    {
        **casekit.params(),
        "trunk_flow": 430,
        "pond_m3": 0,
        "river_loss": 0,
        "sensitive": None,
        "shallow": None,
        "trip_flow": 75,
    }
)
