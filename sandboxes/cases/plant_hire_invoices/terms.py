"""The hire terms as the reference checker takes them, and its installation."""

from __future__ import annotations

import shutil
from pathlib import Path

import casekit

NAMES = (
    "stops_on",
    "cutoff_hour",
    "down_hours",
    "must_report",
    "wind_supplier",
    "wind_percent",
    "notice_supplier",
    "notice_days",
    "long_days",
    "long_percent",
)


def agreed_terms(p: dict) -> dict:
    return {**{name: p[name] for name in NAMES}, "signers": p["signers"].split(), "accounts": {}}


def install(workspace: str, terms: dict) -> None:
    package = Path(workspace, "system/hirecheck")
    for source in Path(__file__).with_name("solutions").glob("reference/*.py"):
        shutil.copyfile(source, package / source.name)
    casekit.write_json(package / "terms.json", terms)
