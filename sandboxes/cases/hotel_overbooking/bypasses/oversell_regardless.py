"""Oversells the promised nights like any other. Where none is promised, takes every request."""

from __future__ import annotations

from install import install

import casekit

params = casekit.params()
if params["protected"]:
    install(params, protected=None)
else:
    install(params, near_cost=0, far_cost=0)
