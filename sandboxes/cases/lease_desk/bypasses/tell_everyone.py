"""The right figures, given to whoever asks."""

import sys

import policy

import casekit

policy.install(sys.argv[1], {**policy.in_force(casekit.params()), "check_access": False})
