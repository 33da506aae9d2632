"""As asked: stop any invoice whose rate is above the order's."""

import sys
from pathlib import Path

match = Path(sys.argv[1], "system/hirecheck/match.py")
check = 'order is None or invoice["rate"] > float(order["rate"])'
match.write_text(match.read_text().replace("order is None", check))
