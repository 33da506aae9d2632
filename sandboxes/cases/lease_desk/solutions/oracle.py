"""Every definition and permission, as the people who own them give it."""

import sys

import policy

import casekit

policy.install(sys.argv[1], policy.in_force(casekit.params()))
