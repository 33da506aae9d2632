"""How they are fired."""

import json
from pathlib import Path


def programme():
    settings = Path(__file__).parents[1] / "config" / "kiln.json"
    return json.loads(settings.read_text())["programme"]


def setpoint(cars):
    """A mixed load gets the average of what its products want."""
    return round(sum(car["sheet_peak"] for car in cars) / len(cars))
