"""Called by the telemetry host every half hour."""

from duty import fixed_duty, storm_boost
from settings import load

SITES = load("stations")
MODES = load("modes")


def decide(snapshot):
    if MODES["storm_boost"] and max(snapshot["rain_mm"].values()) > 0.5:
        return storm_boost(SITES)
    return fixed_duty(SITES, snapshot)
