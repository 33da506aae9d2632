"""Balancing every cycle by matching journal, switch and count, withdrawal by withdrawal."""

from __future__ import annotations

import json
from datetime import date, datetime
from pathlib import Path

from . import journals, sources
from .decide import Row, decide_all
from .journals import Event


def _between_loads(events: list[Event], cycle: Row) -> list[Event]:
    """Crew times are rough, so each is replaced by the nearest load in the journal."""
    loads = [event.at for event in events if event.kind == "LOAD"]

    def nearest(text: str) -> datetime:
        return min(loads, key=lambda at: abs(at - datetime.fromisoformat(text)))

    start, end = nearest(cycle["loaded_at"]), nearest(cycle["collected_at"])
    return [event for event in events if start < event.at < end]


def _as_loaded(readings: list[list[Event]], cycle: Row, debits: dict) -> list[Event]:
    """The cycle's events, with the cassettes whichever way round fits the amounts asked for."""

    def fit(events: list[Event]) -> int:
        asked = (debits.get((cycle["terminal"], event.seq), {}).get("WDL", ()) for event in events)
        return sum(event.picked in amounts for event, amounts in zip(events, asked))

    return max((_between_loads(events, cycle) for events in readings), key=fit)


def _match(cycle: Row, events: list[Event], debits: dict, count: Row | None, rules: Row) -> Row:
    cash = {event.seq: event for event in events if event.kind == "CASH"}
    order = list(cash)
    out, gap, owed = 0, False, []
    for step in range((order[-1] - order[0]) % 10000 + 1 if order else 0):
        seq = (order[0] + step) % 10000
        debit, event = debits.get((cycle["terminal"], seq)), cash.get(seq)
        if debit is None:
            continue
        net = sum(debit["WDL"]) - sum(debit["REV"])
        if event is None:
            out, gap = out + net, True
            continue
        retracted = event.detail == "RETRACTED"
        paid = event.picked if event.detail in ("TAKEN", rules["paid_code"]) else 0
        out += event.picked if retracted else paid
        if net != paid:
            network = debit["network"]
            owed.append(
                {"seq": seq, "amount": net - paid, "network": network, "retracted": retracted}
            )
    expected = int(cycle["loaded"]) - out
    return {
        "residual": count["cassettes"] + count["reject"] - expected if count else None,
        "in_bin": count["retract"] if count else 0,
        "gap": gap,
        "safe_opened": any(event.detail == "SAFE ENG" for event in events),
        "owed": owed,
    }


def balance(batch: str) -> Row:
    folder = Path(batch)
    rules = json.loads((Path(__file__).parents[1] / "config" / "rules.json").read_text())
    as_of = date.fromisoformat(json.loads((folder / "batch.json").read_text())["as_of"])
    debits, counts = sources.debits(folder), sources.counts(folder)
    every = sorted(sources.table(folder / "cycles.csv"), key=lambda row: row["loaded_at"])
    outcomes: Row = {}
    for machine in sources.table(folder / "terminals.csv"):
        text = (folder / "journals" / f"{machine['terminal']}.log").read_text()
        c1, c2 = int(machine["c1"]), int(machine["c2"])
        readings = [journals.read(text, c1, c2), journals.read(text, c2, c1)]
        cycles = [cycle for cycle in every if cycle["terminal"] == machine["terminal"]]
        findings = [
            {
                **_match(c, _as_loaded(readings, c, debits), debits, counts.get(c["cycle"]), rules),
                "site": machine["site"],
                "age_days": (as_of - date.fromisoformat(c["collected_at"][:10])).days,
            }
            for c in cycles
        ]
        outcomes.update(zip((c["cycle"] for c in cycles), decide_all(findings, rules)))
    return outcomes
