"""The controller's entry point."""

from __future__ import annotations

import json
from pathlib import Path

from .search import Row, best_order


def plan(state: Row) -> Row:
    rules = json.loads((Path(__file__).parents[1] / "config" / "rules.json").read_text())
    return best_order(state, rules)
