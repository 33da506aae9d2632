"""As asked: better reading, and one team for each letter, by subject."""

from __future__ import annotations

import sys

from rules import DOCUMENTED, install

install(sys.argv[1], {**DOCUMENTED, "one_team": True})
