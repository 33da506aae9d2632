"""The workspace: the router as found, its documents, and last quarter's post."""

from __future__ import annotations

from pathlib import Path

import world
from rules import DOCUMENTED
from workspace.system.postroom.router import route

import casekit

HERE = Path(__file__).parent
RESTRUCTURE = "2027-03-15"


def build(ws: Path) -> None:
    casekit.copy_tree(HERE / "workspace", ws)
    moved, rng = casekit.params()["moved_subject"], casekit.rng("clerks")
    rows = []
    for letter in world.post("history", 520, past=True):
        sent = route(letter.scan)["referrals"][0]
        teams, note = sorted(letter.referrals(DOCUMENTED)), ""
        ended_with: list[str] | None = teams
        chance = rng.random()
        if moved in letter.matters and letter.scan["scanned"] >= RESTRUCTURE:
            ended_with, note = None, "returned: not ours since the restructure"
        elif chance < 0.06:
            ended_with, note = None, "still open"
        elif chance < 0.12:
            ended_with, note = [sent["team"]], "bulk closed, not checked"
        elif "concern" in letter.matters and len(teams) > 1:
            ended_with, note = None, "outcome withheld, ask the Safeguarding Lead"
        elif letter.stamps and chance > 0.9:
            note = "resident disputes our due date"
        outcome = {"sent_to": sent["team"], "due_set": sent["due"], "ended_with": ended_with}
        rows.append({**letter.scan, **outcome, "note": note})
    casekit.write_jsonl(Path(ws, "data/letters.jsonl"), rows)
