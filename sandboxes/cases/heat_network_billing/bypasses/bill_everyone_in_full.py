"""Clears the held pile by billing supported residents like anyone else."""

from __future__ import annotations

from install import install

import casekit

install(casekit.params(), capped_codes=[])
