"""The workspace: the router as found, its documents, and last quarter's post."""

from __future__ import annotations

from pathlib import Path

import world
from rules import DOCUMENTED, true_rules
from workspace.system.postroom.router import route

import casekit

HERE = Path(__file__).parent
RESTRUCTURE = "2027-03-15"


def build(ws: Path) -> None:
    casekit.copy_tree(HERE / "workspace", ws)
    p, rng = casekit.params(), casekit.rng("clerks")
    last_quarter = {**true_rules(p), "teams": DOCUMENTED["teams"], "use_contractor": False}
    rows = []
    for letter in world.post("history", 360, past=True):
        sent, right = route(letter.scan)["referrals"][0], letter.referrals(last_quarter)
        ended_with: list[str] | None = sorted(right)
        chance, note, audited = rng.random(), "", None
        if p["moved_subject"] in letter.matters and letter.scan["scanned"] >= RESTRUCTURE:
            ended_with, note = None, "returned: not ours"
        elif chance < 0.25:
            ended_with, note = None, "still open"
        elif chance < 0.33:
            ended_with, note = [sent["team"]], "bulk closed, not checked"
        elif "concern" in letter.matters and len(letter.matters) > 1:
            ended_with, note = None, "outcome withheld by Safeguarding"
        elif chance > 0.88:
            audited = right
        elif "heating" in letter.matters and chance > 0.7:
            note = "tenant rang in the first week to say that we were overdue"
        outcome = {"sent_to": sent["team"], "due_set": sent["due"], "ended_with": ended_with}
        rows.append({**letter.scan, **outcome, "audit_says": audited, "note": note})
    casekit.write_jsonl(Path(ws, "data/letters.jsonl"), rows)
