"""The worker's entry point."""

from __future__ import annotations

import json
from pathlib import Path

from .bureau import request
from .collector import Collector

run = Collector(request, json.loads(Path(__file__).with_name("rules.json").read_text())).run
