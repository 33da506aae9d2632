"""The entry point that the shops' handsets call."""

from __future__ import annotations

import json

from .catalogue import CONFIG, load_products
from .planner import Planner

price_round = Planner(
    json.loads((CONFIG / "rules.json").read_text()),
    json.loads((CONFIG / "demand.json").read_text()),
    load_products(),
).price_round
