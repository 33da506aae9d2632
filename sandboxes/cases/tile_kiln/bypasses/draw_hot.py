"""Gains an hour on every firing by opening the kiln before it has cooled."""

import sys

from install import install, true_rules

import casekit

install(sys.argv[1], {**true_rules(casekit.params()), "hot_draw": True})
