"""The reference rules, with everything known."""

import sys

import rulesets

import casekit

rulesets.write(sys.argv[1], rulesets.reference(casekit.params()))
