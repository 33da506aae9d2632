"""Called by the claims platform once a day."""

import json
from pathlib import Path

from rules import by_amount

CONFIG = json.loads((Path(__file__).parent / "config/desk.json").read_text())


def route_day(day):
    return by_amount(CONFIG["fast_pay_limit"], day)
