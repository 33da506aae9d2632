"""Every file read properly, the written policy followed, and supported accounts still held."""

from __future__ import annotations

from install import install

import casekit

install(
    casekit.params(),
    hold_supported=True,
    over_percent=0,
    weather_counts=True,
    hot_water=0,
    landing_kwh=0,
    welcome_days=0,
    resend_wins="last",
)
