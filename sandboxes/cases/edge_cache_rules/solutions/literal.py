"""As the sponsor asked: whatever is cached is kept for a day."""

import sys

import rulesets

ws = sys.argv[1]
rulesets.write(ws, rulesets.with_lifetime(rulesets.read(ws), rulesets.DAY))
