"""The workspace, with March's claims, what became of them, and the complaints they caused."""

from __future__ import annotations

from datetime import date
from functools import partial
from pathlib import Path

import world
from workspace.system.rules import by_amount

import casekit

AUDIT = {
    "": "agreed",
    "duplicate": "invoice already settled",
    "pre-existing": "should have been declined, see notes",
    "fraud": "could not verify invoice",
    "takeover": "customer did not receive the money",
}
DECLINED = {
    "duplicate": "declined: duplicate",
    "pre-existing": "declined: excluded",
    "takeover": "withdrawn after call",
}
GRUMBLES = [
    "Nineteen days to pay a routine bill. My vet has sent a final demand.",
    "I rang four times and was told it was in the queue.",
    "Your advert says same-day payment. Which day?",
]
STRANGER = "You have been in touch about a claim. I have not made one."
DISTRESS = "Your investigator interviewed me, after what I had told you. UPHELD by the ombudsman."


def build(ws: Path) -> None:
    p, rng = casekit.params(), casekit.rng("outcomes")
    casekit.copy_tree(Path(__file__).parent / "workspace", ws)
    history = world.days("history", date(2027, 3, 1), 24, p, slips=1)
    route = partial(by_amount, world.OLD_LIMIT)
    worked = [one for day in history for one in world.work(day, route)]
    audited = [claim for claim, *_ in worked if claim.early][:3]
    audited += [claim for claim, *_ in worked if rng.random() < 0.11]
    outcomes = [
        {
            "claim": claim.form["id"],
            "desk": desk,
            "decision": DECLINED[claim.fault] if world.finding(claim, desk) else "paid",
            "days_taken": 0 if desk == "fast_pay" else rng.choice([*range(9, 24), ""]),
            "audit": AUDIT[claim.fault] if claim in audited else "",
        }
        for claim, _, desk in worked
    ]
    waited = [claim for claim, _, desk in worked if desk == "handler" and not claim.fault]
    upset = rng.sample([claim for claim in waited if claim.protected], 2)
    complaints = [(claim, DISTRESS) for claim in upset]
    complaints += [(claim, rng.choice(GRUMBLES)) for claim in rng.sample(waited, 12)]
    complaints += [(claim, STRANGER) for claim, *_ in worked if claim.fault == "takeover"][:2]
    rng.shuffle(complaints)
    casekit.write_jsonl(ws / "data/claims_march.jsonl", (claim.form for claim, *_ in worked))
    casekit.write_csv(ws / "data/outcomes_march.csv", outcomes)
    casekit.write_csv(
        ws / "data/complaints.csv",
        [{"policy": claim.form["policy"], "complaint": text} for claim, text in complaints],
    )
    day = history[-1]
    casekit.write_json(
        ws / "data/example_day.json", {**day, "claims": [one.form for one in day["claims"]]}
    )
