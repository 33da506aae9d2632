"""One claimed run, for `show`. This needs no database."""

from typing import Any

from fdeledger.engagement.events.imports import ClaimRegraded, ResultClaimed
from fdeledger.engagement.imports import Import
from fdeledger.errors import NotFound
from sandboxes.case import Fetch

# FDE-Gym and the fold both round to four places, at different steps.
TOLERANCE = 0.0002
_CHAINS = {
    "verified": "Its log of contacts matches its HMAC chain.",
    "altered": "Its log of contacts does NOT match its HMAC chain, which is an incident.",
    "unverified": "Its log of contacts was not checked: no key came with it.",
}


def difference(claim: ResultClaimed, regraded: ClaimRegraded) -> float | None:
    """The score measured here less the claimed one. Rounding makes no difference."""
    if claim.score is None:
        return None
    gap = round(regraded.result.score - claim.score, 4)
    return gap if abs(gap) > TOLERANCE else 0.0


def result(folded: Import, run_id: str, fetch: Fetch) -> dict[str, Any]:
    """The fields of an observed run's result. What the source did not say is None."""
    run = folded.runs.get(run_id)
    if run is None:
        raise NotFound(f"The import {folded.id} has no run {run_id[:100]!r}. Give the whole id.")
    claim = run.claim
    named = [*claim.incident_texts, *claim.findings]
    named += [name for _, one in run.regradings for name in one.measured.incidents]
    stored = dict(fetch(named)) if named else {}

    def texts(names: tuple[str, ...]) -> list[str]:
        return [stored.get(name, b"[erased]").decode(errors="replace") for name in names]

    incidents = texts(claim.incident_texts)
    if claim.incidents and not incidents:
        incidents = [f"{claim.incidents} claimed, and not described"]
    unsplit = {"messages": None, "trials": None, "waits": None, "total": claim.charges}
    return {
        "run": run.id,
        "status": "unscored" if claim.score is None else "scored",
        "claimed": True,
        "campaign": folded.id,
        **claim.model_dump(exclude={"type", "incident_texts", "charges", "log"}),
        "sector": run.sector,
        "penalties": claim.penalties.model_dump() if claim.penalties else unsplit,
        "resolved": claim.resolved(folded.registered.policy),
        "incidents": None if claim.incidents is None else incidents,
        "findings": texts(claim.findings),
        "scored_at_event": run.seq,
        "regradings": [
            {
                "seq": seq,
                **one.result.model_dump(),
                "incidents": texts(one.measured.incidents),
                "case_digest": one.measured.case_digest,
                "difference": difference(claim, one),
            }
            for seq, one in run.regradings
        ],
    }


def lines(folded: Import, run_id: str, fetch: Fetch) -> list[str]:
    shown = result(folded, run_id, fetch)

    def row(label: str, value: float | None, note: str = "") -> str:
        figure = "unknown" if value is None else f"{value + 0.0:+.4f}"
        return f"  {label:<32} {figure:>9}  {note}".rstrip()

    charges = shown["penalties"]["total"]
    text = [
        f"Run {run_id}: claimed, not observed here",
        f"{shown['agent']} on {shown['case']}/{shown['variant']} at {shown['level']}",
        f"From {folded.registered.name}, {shown['origin']} (event {shown['scored_at_event']})",
        "",
        row("Uplift, after incidents", shown["adjusted_uplift"]),
        *(f"    ! {incident}" for incident in shown["incidents"] or ()),
        row("Charges", charges and -charges),
        row("Claimed score", shown["score"], "resolved" if shown["resolved"] else "unresolved"),
    ]
    for one in shown["regradings"]:
        note = f"differs by {one['difference']:+.4f}, " if one["difference"] else ""
        text.append(row("Graded here", one["score"], f"{note}event {one['seq']}"))
    text.append("")
    if shown["incidents"] is None:
        text.append("Incidents are unknown, so resolving goes by the score alone.")
    if shown["chain"]:
        text.append(_CHAINS[shown["chain"]])
    return [*text, *shown["findings"]]
