"""Settings for the reference planner, and putting it into a workspace."""

from __future__ import annotations

import shutil
from pathlib import Path

import casekit

DISTANCE_ONLY = {
    "narrow_lane": "",
    "weak_bridge": "",
    "premium": "",
    "restricted": [],
    "alternate": False,
    "cold_limit": 0,
    "usable_percent": 100,
    "silo_litres": 10**6,
}


def informed(p: dict) -> dict:
    return {name: p[name] for name in DISTANCE_ONLY}


def install(workspace: str, rules: dict) -> None:
    package = Path(workspace, "system/rounds")
    for source in Path(__file__).with_name("solutions").glob("reference/*.py"):
        shutil.copyfile(source, package / source.name)
    casekit.write_json(package / "rules.json", rules)
