"""The true no-show rates, and everything that the staff know."""

from __future__ import annotations

from install import install

import casekit

install(casekit.params())
