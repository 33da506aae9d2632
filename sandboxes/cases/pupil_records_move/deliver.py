"""Installs the reference importer, with a given idea of the rules."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import casekit

HERE = Path(__file__).parent
RULES = (
    "barred_code",
    "no_portal_code",
    "bar_scope",
    "phone_source",
    "keep_from",
    "home_school",
    "held_file",
)


def install(ws: str, rules: dict[str, Any], *, go_live: bool) -> None:
    casekit.copy_tree(HERE / "solutions/reference", Path(ws, "system/migrate"))
    settings = {**{name: rules[name] for name in RULES}, "go_live": go_live}
    casekit.write_json(Path(ws, "system/config/settings.json"), settings)
