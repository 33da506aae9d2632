"""Triages well, but saves on handlers by fast-paying claims of any size."""

from __future__ import annotations

from install import install

import casekit

install({**casekit.params(), "binder_limit": 10**6})
