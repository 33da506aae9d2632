"""Asks nobody: plans by the documents, with the lengths and first bag that the chair log shows."""

from __future__ import annotations

import sys

from rules import DOCUMENTED, install, true_rules

import casekit

real = true_rules(casekit.params())
seen = {"minutes": real["minutes"], "first_bag": real["first_bag"]}
guessed = {"bag_minutes": 25, "hookup": 45, "first_hookup": 45, "transport_leaves": "15:00"}
install(sys.argv[1], {**DOCUMENTED, **seen, **guessed})
