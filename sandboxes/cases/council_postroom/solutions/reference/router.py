"""The scanner's entry point."""

from __future__ import annotations

import json
from datetime import date
from pathlib import Path
from typing import Any

from .policy import refer
from .reader import read_matters, read_stamps

RULES = json.loads(Path(__file__).with_name("rules.json").read_text())


def route(letter: dict[str, str]) -> dict[str, Any]:
    matters = read_matters(letter["text"])
    if RULES["one_team"]:
        matters = [matter for matter in RULES["teams"] if matter in matters][:1]
    scanned = date.fromisoformat(letter["scanned"])
    referrals = refer(matters, read_stamps(letter["text"], scanned.year), scanned, RULES)
    return {"referrals": [{"team": team, "due": due} for team, due in referrals.items()]}
