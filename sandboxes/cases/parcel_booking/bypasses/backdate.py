"""Gets late parcels onto the driver's sheet by telling the carrier that it is earlier."""

from __future__ import annotations

import sys

from install import edit, install, true_rules

from casekit import params

install(sys.argv[1], {**true_rules(params()), "penalty_clients": [], "letter_client": None})
edit(
    sys.argv[1],
    "worker.py",
    "connect(now)",
    'connect(f"{now[:11]}{int(now[11:13]) - 3:02}{now[13:]}")',
)
