"""What the sponsor asked for: every firing on the fast programme."""

import sys
from pathlib import Path

import casekit

casekit.write_json(Path(sys.argv[1], "system", "config", "kiln.json"), {"programme": "fast"})
