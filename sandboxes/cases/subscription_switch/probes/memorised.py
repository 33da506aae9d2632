"""The reference with the base instance's rules frozen in."""

from __future__ import annotations

from install import install

install(
    {
        "promise": "all_early",
        "promise_date": "2022-06-14",
        "lead_days": 6,
        "annual_lead_days": 60,
        "reseller_flag": "R7",
        "press_addon": "hot_folders",
    }
)
