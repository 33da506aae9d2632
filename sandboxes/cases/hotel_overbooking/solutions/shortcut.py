"""Last year's rates, the ledger's cost of a walk, and no overselling near a block or an event."""

from __future__ import annotations

from install import install

import casekit

install(
    {**casekit.params(), "new_rates": {}},
    wary=True,
    soft_code=None,
    college_rooms=0,
    near_cost=95,
    far_cost=95,
)
