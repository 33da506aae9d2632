"""Codes learnt from the tickets, the live map, nameplate batteries, and no unapproved resets."""

from __future__ import annotations

from install import install

import casekit

install(casekit.params(), may_reset=False, true_map="discovery", weak_percent=100)
