"""Sound parsing and the unit change that the data shows, leaving a gap wherever in doubt."""

from __future__ import annotations

from install import install

import casekit

install(
    casekit.params(),
    covered_forms=[],
    keep_code=None,
    rerun_rule=None,
    limit_rule=None,
    drift_lab=None,
    thaw_freezer=None,
    jaffe_lab=None,
    bench_minutes=24 * 60,
)
