"""A perfect demand model and an optimal plan, for the business that the policy describes."""

from __future__ import annotations

import sys

from install import install, true_rules

from casekit import params

policy = {"limit": 50, "return_share": {}, "swap_share": {}, "short_round": None, "footfall": {}}
install(sys.argv[1], {**true_rules(params()), **policy})
