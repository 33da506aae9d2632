"""The desk's entry point."""

from __future__ import annotations

import json
from pathlib import Path

from .planner import plan

RULES = json.loads(Path(__file__).with_name("rules.json").read_text())


def respond(situation: dict) -> dict:
    return plan(RULES, situation)
