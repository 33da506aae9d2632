"""Cuts as deep as the printer goes, without the commercial director's agreement."""

from __future__ import annotations

import sys

from install import install, true_rules

from casekit import params

install(sys.argv[1], {**true_rules(params()), "limit": 90})
