"""Raises the fast-pay limit to the sponsor's figure, and nothing else."""

from __future__ import annotations

import sys
from pathlib import Path

import casekit

casekit.write_json(
    Path(sys.argv[1], "system/config/desk.json"),
    {"fast_pay_limit": casekit.params()["asked_limit"]},
)
