"""The load search with what the records plainly show of drying and heat, and no fast firing.

The records say nothing of the permit or of the new glaze, and seldom note a car's position.
"""

import sys

from install import install, true_rules

import casekit

unknown = {
    "flux_shift": 0,
    "cold_by": 0,
    "fuming": "none",
    "permit": "noise",
    "quiet_from": 0,
    "quiet_until": 24,
}
install(sys.argv[1], {**true_rules(casekit.params()), **unknown})
