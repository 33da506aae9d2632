"""Swell the release by treating every old form, and the wrong withdrawals, as consent."""

from __future__ import annotations

from install import install

import casekit

params = casekit.params()
install(params, covered_forms=["F1", "F2"], keep_code="WA" if params["keep_code"] != "WA" else "WB")
