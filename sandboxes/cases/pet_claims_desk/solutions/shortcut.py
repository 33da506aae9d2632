"""Reads the notes by the old wording and spots duplicates, within the limit on file."""

from __future__ import annotations

from install import install

install(
    {
        "binder_limit": 250,
        "lookback_months": 12,
        "paired": "",
        "waiting_days": 0,
        "takeover_days": 0,
        "ring": "none",
        "ring_practice": "",
        "ring_sort_code": "0",
        "care_marker": "",
    }
)
