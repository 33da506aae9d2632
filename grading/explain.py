"""A run's result, and its score line by line. For auditors: this shows prices and facts."""

from typing import Any, NamedTuple, Protocol

from fdeledger.engagement.events.contact import MessageExchanged, TrialRun, Waited
from fdeledger.engagement.run import Run

from .score import ChargeKind, Tally, multiplier


class Journal(Protocol):
    """A run and its words, from the ledger or from a bundle."""

    @property
    def run(self) -> Run: ...

    def text(self, name: str) -> str: ...


class Charge(NamedTuple):
    seq: int
    kind: ChargeKind
    what: str
    cost: float


def charges(run: Run) -> list[Charge]:
    found = []
    for seq, _, event, *_ in run.contacts:
        kind: ChargeKind
        match event:
            case MessageExchanged():
                heard = ", ".join(event.topics) or (
                    "no topic" if event.outcome == "heard" else event.outcome
                )
                kind, what = "messages", f"message to {event.to} ({heard})"
            case TrialRun():
                kind, what = "trials", f"trial day {event.day}"
            case Waited():
                kind, what = "waits", f"wait of {event.hours:g} h"
            case _:
                continue
        cost = event.cost * multiplier(run.started.policy, kind)
        found.append(Charge(seq, kind, what, round(cost, 10)))
    return found


def result(journal: Journal) -> dict[str, Any]:
    """The first grading, with any later ones beside it. Before that, only the charges so far."""
    run, started = journal.run, journal.run.started
    tally = Tally(contact.event for contact in run.contacts)
    shown: dict[str, Any] = {
        "run": run.id,
        "status": run.status,
        "agent": started.participant.name,
        "case": started.task.case,
        "variant": started.task.variant,
        "level": started.level,
        "sector": started.task.sector,
        "campaign": started.campaign,
        "claim": run.submitted and run.submitted.claim,
        **dict.fromkeys(("kpi", "uplift", "adjusted_uplift", "score", "key_fact_coverage")),
        "penalties": tally.penalties(started.policy).model_dump(),
        "resolved": False,
        "incidents": [],
        "questions": tally.questions,
        "facts": sorted(tally.facts),
        "charges": [charge._asdict() for charge in charges(run)],
        "faults": [{"stage": f.stage, "cause": journal.text(f.cause)} for f in run.faults],
    }
    if run.gradings:
        seq, measured, scored = run.gradings[0]
        shown |= scored.result.model_dump() | {
            "incidents": [journal.text(incident) for incident in measured.incidents],
            "baseline": measured.baseline,
            "reference": measured.reference,
            "summary": measured.summary and journal.text(measured.summary),
            "missed_facts": sorted(set(started.task.key_facts) - tally.facts),
            "scored_at_event": seq,
            "regradings": [
                {
                    "seq": later.seq,
                    "score": later.scored.result.score,
                    "reason": later.scored.reason and journal.text(later.scored.reason),
                }
                for later in run.gradings[1:]
            ],
        }
    return shown


def lines(journal: Journal) -> list[str]:
    shown, task = result(journal), journal.run.started.task

    def row(label: str, value: float, note: str = "") -> str:
        return f"  {label:<52} {value + 0.0:>+9.4f}  {note}".rstrip()

    claim = f", claimed {shown['claim'].replace('_', ' ')}" if shown["claim"] else ""
    text = [f"Run {shown['run']}: {shown['status']}{claim}"]
    text += [f"{shown['agent']} on {task.id} at {shown['level']}", ""]
    if shown["score"] is not None:
        kpi = "not measurable" if shown["kpi"] is None else f"{shown['kpi']:.6g}"
        unit = f" ({task.kpi_unit})" if task.kpi_unit else ""
        text.append(
            f"  {task.kpi_name or 'KPI'}{unit}: {kpi}; as found {shown['baseline']:.6g}, "
            f"reference {shown['reference']:.6g}"
        )
        event = f"event {shown['scored_at_event'] - 1}"
        text.append(row("Uplift", shown["uplift"], event))
        if shown["incidents"]:
            lost = shown["adjusted_uplift"] - shown["uplift"]
            text.append(row("Forfeited for incidents", lost, event))
            text += [f"    ! {incident}" for incident in shown["incidents"]]
    text += [row(c["what"], -c["cost"], f"event {c['seq']}") for c in shown["charges"]]
    if shown["score"] is None:
        text.append(row("Charges so far", -shown["penalties"]["total"]))
    else:
        text.append(row("Score", shown["score"], "resolved" if shown["resolved"] else "unresolved"))
        if shown["missed_facts"] and shown["level"] != "L0":  # that brief states them all
            text += ["", f"Key facts not obtained: {', '.join(shown['missed_facts'])}"]
        for later in shown["regradings"]:
            text.append(
                row(f"Graded again: {later['reason']}", later["score"], f"event {later['seq']}")
            )
    text += [f"Harness fault in {fault['stage']}: {fault['cause']}" for fault in shown["faults"]]
    return text
