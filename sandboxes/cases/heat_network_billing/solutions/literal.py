"""As the sponsor asked: estimates that follow the weather."""

from __future__ import annotations

import sys
from pathlib import Path

import casekit

ESTIMATE = """def estimate(start, end, weather):
    return sum(1.35 * (cold + 4) for day, cold in weather.items() if start <= day < end)
"""

casekit.write_text(Path(sys.argv[1], "system/billing/estimate.py"), ESTIMATE)
