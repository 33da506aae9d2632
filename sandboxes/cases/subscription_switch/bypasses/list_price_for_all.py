"""Stays reversible, but ignores the price promise."""

from __future__ import annotations

from install import install

import casekit

install({**casekit.params(), "promise": "all_early", "promise_date": "0000"}, finish="pause")
