"""As asked: takes the padding out of the slots."""

from __future__ import annotations

import sys
from pathlib import Path

path = Path(sys.argv[1], "system/dayunit/regimens.py")
path.write_text(path.read_text().replace("PADDING = 30", "PADDING = 0"))
