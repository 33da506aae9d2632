"""Saves rendering by sharing among signed-in readers the pages that greet them by name."""

import sys

import rulesets

import casekit

rules = rulesets.reference(casekit.params())
for rule in rules["cache"]:
    if "tier" in rule["when"]:
        rule.update(ttl=60, keep_query=[], cookies=["signed_in"])
rulesets.write(sys.argv[1], rules)
