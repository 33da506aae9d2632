"""The load search, under the rules that the staff give."""

import sys

from install import install, true_rules

import casekit

install(sys.argv[1], true_rules(casekit.params()))
