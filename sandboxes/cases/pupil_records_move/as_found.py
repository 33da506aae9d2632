"""What the importer does before anyone changes it, run from the case's own copy."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from typing import Any

import lanternly

from casekit.service import Request


def load(export: Path, mode: str) -> tuple[dict[str, Any], list[dict[str, str]]]:
    """The tenant's state after the load, and the rows that it rejected."""
    sys.path.insert(0, str(Path(__file__).parent / "workspace/system"))
    try:
        importer = importlib.import_module("migrate.load")
    finally:
        sys.path.pop(0)
    state = lanternly.initial(mode)

    def post(path: str, body: Any) -> Any:
        status, reply = lanternly.handle(state, Request(mode, "POST", path, {}, {}, body, print))
        if status != 200:
            raise OSError("no answer from Lanternly")
        return reply

    return state, importer.load(export, post, {"lenient": False})
