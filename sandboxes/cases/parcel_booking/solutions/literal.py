"""What the sponsor asked for: five attempts at every booking."""

from __future__ import annotations

import sys

from install import edit

edit(sys.argv[1], "sender.py", "ATTEMPTS = 2", "ATTEMPTS = 5")
