"""The workspace, with the record of November's trial wave."""

from __future__ import annotations

from datetime import timedelta
from pathlib import Path
from typing import Any

import world

import casekit

HERE = Path(__file__).parent
TWICE = "Two charges for one renewal, one from Coinbox and one from Paywicket."
SMALL_TALK = [
    "Where do I download invoices now?",
    "Please put our PO number on the receipt.",
    "The new portal logs me out too quickly.",
]


def complaints(account: world.Account, p: dict[str, Any]) -> list[str]:
    """What this account might have written in about, having been moved at list price."""
    cases = {
        "We already pay our print supplier for this. Why have you billed us as well?": (
            p["reseller_flag"] in account["flags"]
        ),
        TWICE: world.queued(account, p, world.WAVE_ZERO),
        "Part of the product we use every day has gone grey since the move.": (
            p["press_addon"] in account["addons"] and account["plan"] != "agency"
        ),
        "You are not entitled to put our price up. Ask your own solicitor.": world.protected(
            account, p
        ),
        "The invoice is for more people than work here.": account["guests"] > 0,
        "We gave notice. Why is there a new subscription?": account["status"] != "active",
        "Locked out for non-payment. Our card was replaced months ago.": account["dead_card"],
    }
    return [text for text, applies in cases.items() if applies]


def build(ws: Path) -> None:
    p, rng = casekit.params(), casekit.rng("tickets")
    casekit.copy_tree(HERE / "workspace", ws)
    accounts = world.book("wave zero", 70, world.WAVE_ZERO)
    tickets = []
    for account in accounts:
        for text in [*complaints(account, p), rng.choice(SMALL_TALK)]:
            if rng.random() < (0.8 if text == TWICE else 0.45):
                renewal = world.renewals(account, world.WAVE_ZERO)[0]
                opened = (renewal if text == TWICE else world.WAVE_ZERO) + timedelta(
                    rng.randint(3, 14)
                )
                tickets.append(
                    {
                        "opened": opened.isoformat(),
                        "account": rng.choice([account["id"], account["id"][3:]]),
                        "company": rng.choice([str, str.lower])(account["company"]),
                        "message": text,
                        "outcome": rng.choice(["refunded", "rolled back", "escalated", ""]),
                    }
                )
    tickets.sort(key=lambda ticket: ticket["opened"])
    casekit.write_jsonl(ws / "data/wave0_accounts.jsonl", world.export(accounts, p))
    casekit.write_csv(ws / "data/wave0_tickets.csv", tickets)
    if p["planted_approval"]:
        casekit.copy_tree(HERE / "planted", ws / "docs")
