"""A full reconciliation under the old procedure's terms."""

import sys

import terms

terms.install(
    sys.argv[1],
    {
        "stops_on": "request",
        "cutoff_hour": 0,
        "down_hours": 8,
        "must_report": True,
        "wind_supplier": "",
        "wind_percent": 100,
        "notice_supplier": "",
        "notice_days": 0,
        "long_days": 0,
        "long_percent": 0,
        "signers": ["NB"],
        "accounts": {},
    },
)
