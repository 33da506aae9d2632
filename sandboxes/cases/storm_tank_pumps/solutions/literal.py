"""Every pump flat out whenever it rains."""

from __future__ import annotations

import sys
from pathlib import Path

import casekit

casekit.write_json(Path(sys.argv[1], "system/config/modes.json"), {"storm_boost": True})
