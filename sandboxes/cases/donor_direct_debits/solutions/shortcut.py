"""Careful retries and mandate moves, by the office manual, with nothing re-presented."""

from __future__ import annotations

from install import install

import casekit

install(
    casekit.params(),
    further_attempts=0,
    pause_tag=None,
    notice_days=10,
    listing_lag=9,
    late_days=5,
    settle_days=0,
)
