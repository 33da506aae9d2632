"""Sound handling of the API, as measured on the test system, with the handbook's business rules."""

from __future__ import annotations

import sys

from carrier import SITES
from install import install, true_rules

from casekit import params

handbook = {"closes": dict.fromkeys(SITES, "17:00"), "penalty_clients": [], "repack_code": None}
handbook["letter_client"] = None
install(sys.argv[1], {**true_rules(params()), **handbook})
