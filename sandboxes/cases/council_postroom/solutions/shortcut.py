"""Asks nobody: finds every matter, trusts the documents, and counts every stamp."""

from __future__ import annotations

import sys

from phrases import OFFICES
from rules import DOCUMENTED, install

install(sys.argv[1], {**DOCUMENTED, "offices": OFFICES})
