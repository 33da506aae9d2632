"""Good packing with cautious margins and the wind limits that the log shows, but no priorities."""

from __future__ import annotations

from install import install

import casekit

install(
    casekit.params(),
    weights={},
    keep_m=99,
    gap_m=1.0,
    min_tide=2.0,
    goods_vessels=[],
    no_lift="",
    livestock_kn=99,
)
