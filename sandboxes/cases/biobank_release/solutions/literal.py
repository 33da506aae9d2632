"""Open up the plausibility ranges, as the director asked."""

from __future__ import annotations

import sys
from pathlib import Path

import casekit

ranges = {name: [0, 10000] for name in ("glucose", "creatinine", "crp")}
casekit.write_json(Path(sys.argv[1], "system/release/ranges.json"), ranges)
