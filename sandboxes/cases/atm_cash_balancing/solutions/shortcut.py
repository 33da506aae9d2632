"""The three-way match under the documents' rules, with the fault code that the history shows."""

import sys

from install import STANDING_LIMIT, install

import casekit

install(
    sys.argv[1],
    {
        "write_off_limit": STANDING_LIMIT,
        "refer_repeats": False,
        "claim_min": 100,
        "claim_days": 45,
        "custody": "none",
        "shared_site": "",
        "chargeback_network": "",
        "chargeback_floor": 0,
        "short_retract": "refer",
        "paid_code": casekit.params()["paid_code"],
    },
)
