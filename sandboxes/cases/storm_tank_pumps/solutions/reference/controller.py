"""Entry point: one planner for each storm."""

from __future__ import annotations

from typing import Any

from planner import Planner
from settings import load

_planner = None


def decide(snapshot: dict[str, Any]) -> dict[str, Any]:
    global _planner
    if _planner is None or snapshot["step"] == 0:
        _planner = Planner(load("stations"), load("network"))
    return _planner.decide(snapshot)
