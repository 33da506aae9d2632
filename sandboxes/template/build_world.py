"""The workspace as the participant finds it. It must be the same, byte for byte, every time."""

from __future__ import annotations

from pathlib import Path

import world

import casekit


def build(ws: Path) -> None:
    casekit.copy_tree(Path(__file__).parent / "workspace", ws)
    history = [{**loan, "fee": world.fee_as_found(loan)} for loan in world.loans("history", 150)]
    casekit.write_csv(ws / "data/loans.csv", history)
