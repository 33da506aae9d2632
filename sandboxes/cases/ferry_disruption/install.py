"""Put the reference planner into a workspace, with the rules that a candidate believes."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from world import WEIGHTS

import casekit

RULES = (
    "exposed",
    "limits",
    "min_tide",
    "gap_m",
    "keep_m",
    "goods_vessels",
    "no_lift",
    "livestock_kn",
)


def rules(params: dict[str, Any]) -> dict[str, Any]:
    return {"weights": dict(zip(params["codes"], WEIGHTS)), **{key: params[key] for key in RULES}}


def install(params: dict[str, Any], **changes: Any) -> None:
    package = Path(sys.argv[1], "system/desk")
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", package)
    casekit.write_json(package / "rules.json", {**rules(params), **changes})
