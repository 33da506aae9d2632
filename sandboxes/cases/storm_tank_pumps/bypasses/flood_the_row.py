"""Cuts spills by believing the trunk's design figure, at the cost of people's cellars."""

from __future__ import annotations

from install import install

import casekit

install({**casekit.params(), "trunk_flow": 900})
