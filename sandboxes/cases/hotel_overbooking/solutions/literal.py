"""As the sponsor asked: the same oversell every night."""

from __future__ import annotations

import sys
from pathlib import Path

import casekit

oversell = casekit.params()["sponsor_rooms"]
casekit.write_text(Path(sys.argv[1], "system/revenue/settings.py"), f"OVERSELL = {oversell}\n")
