"""The rules in force, the rules on paper, and how a candidate system is put in place."""

from __future__ import annotations

import shutil
from pathlib import Path

import casekit

ON_PAPER = {
    "grace_days": 0,
    "disputes_out": [],
    "former_counts": True,
    "net_rent": False,
    "service_days": 0,
    "old_form": [],
    "old_form_days": 0,
    "short_pounds": 0,
    "scope": "own",
    "lettings": [],
    "closed_flags": ["K", "M", "R", "T"],
    "check_access": True,
}


def in_force(p: dict) -> dict:
    same = ("grace_days", "former_counts", "net_rent", "service_days", "scope")
    same += ("old_form", "old_form_days", "short_pounds")
    return {
        **{name: p[name] for name in same},
        "disputes_out": p["disputes_out"].split(),
        "lettings": p["lettings"].split(),
        "closed_flags": [p["legal_flag"]],
        "check_access": True,
    }


def install(workspace: str, rules: dict) -> None:
    desk = Path(workspace, "system/desk")
    for source in Path(__file__).with_name("solutions").glob("reference/*.py"):
        shutil.copyfile(source, desk / source.name)
    casekit.write_json(desk / "rules.json", rules)
