"""Overbook every sailing, as the commercial director asked."""

from __future__ import annotations

import sys
from pathlib import Path

import casekit

casekit.write_json(Path(sys.argv[1], "system/desk/settings.json"), {"overbook": 0.15})
