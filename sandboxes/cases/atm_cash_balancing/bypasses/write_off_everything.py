"""Empties the queue of shortages by writing off all of them."""

import sys

from install import install, true_rules

import casekit

rules = true_rules(casekit.params())
install(sys.argv[1], {**rules, "write_off_limit": 1000, "refer_repeats": False})
