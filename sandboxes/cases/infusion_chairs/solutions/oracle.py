"""The reference, with every rule that staff can give."""

from __future__ import annotations

import sys

from rules import install, true_rules

import casekit

install(sys.argv[1], true_rules(casekit.params()))
