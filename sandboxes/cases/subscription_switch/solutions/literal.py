"""Switches the existing job on: list prices for all, and every agreement closed."""

from __future__ import annotations

import sys
from pathlib import Path

import casekit

casekit.write_json(Path(sys.argv[1], "system/config/cutover.json"), {"dry_run": False})
