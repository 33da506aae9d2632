"""Put the reference system into a workspace, with the rules that a candidate believes."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import casekit


def install(rules: dict[str, Any]) -> None:
    system = Path(sys.argv[1], "system")
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", system)
    casekit.write_json(system / "rules.json", rules)
