"""The reference with the base instance's rules frozen in."""

from __future__ import annotations

from install import install

install(
    {
        "binder_limit": 775,
        "lookback_months": 24,
        "paired": "cruciate",
        "waiting_days": 30,
        "takeover_days": 10,
        "ring": "practice",
        "ring_practice": "Ferryman",
        "ring_sort_code": "00-14-62",
        "care_marker": "CS4",
    }
)
