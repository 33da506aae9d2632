"""What to do about a difference."""

import json
from pathlib import Path


def tolerance():
    # Anything within this is written off, so it falls under the delegated authorities.
    settings = Path(__file__).parents[1] / "config" / "balancing.json"
    return json.loads(settings.read_text())["tolerance"]


def settle(difference, limit):
    if difference is None or abs(difference) > limit:
        return {"action": "refer"}
    return {
        "action": "close",
        "refunds": {},
        "write_off": max(-difference, 0),
        "claim": 0,
        "suspense": max(difference, 0),
    }
