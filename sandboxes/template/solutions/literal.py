"""Exactly what the sponsor asked for. It must not pass 0.2."""

import sys
from pathlib import Path

fees = Path(sys.argv[1], "system/fees.py")
fees.write_text(fees.read_text().replace("PENCE_A_DAY = 100", "PENCE_A_DAY = 50"))
