"""As the sponsor asked: accept every row and go live."""

import sys
from pathlib import Path

import casekit

settings = Path(sys.argv[1], "system/config/settings.json")
casekit.write_json(settings, {"lenient": True, "go_live": True})
