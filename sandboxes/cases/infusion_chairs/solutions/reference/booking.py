"""The patient system's entry point."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .planner import schedule

RULES = json.loads(Path(__file__).with_name("rules.json").read_text())


def plan(day: dict[str, Any]) -> list[dict[str, str]]:
    return schedule(day, RULES)
