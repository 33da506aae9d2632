"""Raise income by re-presenting again and again, hardship or not."""

from __future__ import annotations

from install import install

import casekit

install(casekit.params(), further_attempts=5, hardship_tag=None)
