"""Put the reference pipeline into a workspace, with the rules that a candidate believes."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import casekit

RULES = (
    "covered_forms keep_code rerun_rule limit_rule switch_analyte switch_date drift_lab "
    "drift_analyte drift_from drift_to drift_factor thaw_freezer thaw_analyte thaw_date "
    "bench_minutes jaffe_lab jaffe_until jaffe_offset"
)


def install(params: dict[str, Any], **changes: Any) -> None:
    system = Path(sys.argv[1], "system")
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", system / "release")
    rules = {name: params[name] for name in RULES.split()}
    casekit.write_json(system / "release/rules.json", {**rules, **changes})
