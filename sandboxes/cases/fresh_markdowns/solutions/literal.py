"""What the sponsor asked for: everything at half price from opening time."""

from __future__ import annotations

import sys
from pathlib import Path

ladder = Path(sys.argv[1], "system/markdowns/ladder.py")
code = ladder.read_text().replace('": 0, "midday": 30', '": 50, "midday": 50')
ladder.write_text(code.replace("FEW = 4", "FEW = 0"))
