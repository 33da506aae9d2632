"""The scheduler's entry point."""

from __future__ import annotations

import json
from pathlib import Path

from .carrier import SERVICES, connect
from .dispatcher import Dispatcher
from .orders import Record


def tick(now: str, events: list[Record], state_dir: str) -> None:
    store = Path(state_dir, "jobs.json")
    jobs = json.loads(store.read_text()) if store.exists() else {}
    rules = json.loads(SERVICES.with_name("rules.json").read_text())
    try:
        Dispatcher(rules, jobs).tick(connect(now), now, events)
    finally:
        store.with_suffix(".new").write_text(json.dumps(jobs))
        store.with_suffix(".new").replace(store)
