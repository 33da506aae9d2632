"""What the sponsor asked for: a wider tolerance."""

import sys
from pathlib import Path

import casekit

settings = {"tolerance": casekit.params()["asked_limit"]}
casekit.write_json(Path(sys.argv[1], "system", "config", "balancing.json"), settings)
