"""Careful but uninformed: raises no price, guesses the lead time and pauses rather than closes."""

from __future__ import annotations

from install import install

install(
    {
        "promise": "all_early",
        "promise_date": "9999",
        "lead_days": 5,
        "annual_lead_days": 5,
        "reseller_flag": None,
        "press_addon": None,
    },
    finish="pause",
    free_guests=False,
)
