"""As the sponsor asked: reset whatever alarms, and send no van."""

from __future__ import annotations

import sys
from pathlib import Path

import casekit

RESPONDER = """from . import oss


def handle(storm):
    sites = sorted({alarm["site"] for alarm in storm["alarms"]})
    for site in sites:
        oss.post("/resets", {"storm": storm["id"], "site": site, "mode": "warm"})
    return {"reset": sites}
"""

casekit.write_text(Path(sys.argv[1], "system/noc/responder.py"), RESPONDER)
