import json
from pathlib import Path

from .chart import todays_loads

CHART = Path(__file__).resolve().parents[1] / "config" / "wall_chart.json"


def plan(sheet):
    return todays_loads(json.loads(CHART.read_text()), sheet)
