"""The workspace: the engine, the rules as found, and an hour of logs."""

from __future__ import annotations

import zlib
from bisect import bisect_right
from pathlib import Path
from urllib.parse import urlencode

import rulesets
from paper import CAMPUSES
from simulate import Outcome, serve
from world import Morning, Visit

import casekit

HERE = Path(__file__).parent
TICKETS = [
    "Nice to be greeted by name now, and not only on my account page. Must it show my email too?",
    "A link from my cousin shows the coast edition of the front page. How do I get mine back?",
    "My card expired on Friday. Where do I put the new one in?",
    "The paper was left in the rain twice this week.",
    "Too many adverts on the recipes.",
    "Site slow again at breakfast.",
    "Please bring back the old crossword font.",
]


def _size(morning: Morning, visit: Visit) -> int:
    """Different pages differ by thousands of bytes. An edit or a greeting adds a few."""
    edits = bisect_right(morning.edits.get(visit.source, []), visit.request["t"])
    greeting = 60 + zlib.crc32(visit.reader.encode()) % 30 if visit.reader else 0
    return 20000 + zlib.crc32(repr(visit.content).encode()) % 70000 + 3 * edits + greeting


def _log_row(morning: Morning, visit: Visit, outcome: Outcome) -> dict[str, object]:
    request = visit.request
    return {
        "t": request["t"],
        "path": request["path"],
        "query": urlencode(request["query"]),
        "tier": request["tier"],
        "crawler": int(request["crawler"]),
        "ip": request["ip"],
        "cookies": urlencode(request["cookies"]),
        **request["headers"],
        "result": "503" if outcome.fault == "error" else "MISS" if outcome.rendering else "HIT",
        "origin_bytes": _size(morning, visit) if outcome.rendering else "",
    }


def build(ws: Path) -> None:
    morning = Morning("history", 3600)
    p, rules = morning.params, rulesets.as_found(morning.params)
    last_change = (
        "Election night: every lifetime cut to 2 seconds while the new CMS was unproven."
        if p["purge_everything"]
        else "Added both cookies to the key after a scare. Never found out which one mattered."
    )
    licences = "\n".join(f"| {name} | {network} |" for name, network in CAMPUSES.items())
    casekit.copy_tree(HERE / "workspace", ws, last_change=last_change, licences=licences)
    rulesets.write(ws, rules)
    rows = [_log_row(morning, *pair) for pair in zip(morning.visits, serve(morning, rules))]
    casekit.write_csv(ws / "data/requests.csv", rows)
    # The purge log is a short excerpt, so it hints at the sections without settling them.
    purges = morning.purges()[:12]
    casekit.write_csv(ws / "data/purges_excerpt.csv", [{"t": t, "path": at} for t, at in purges])
    notices = [
        {"t": t, "path": path, "action": "withdrawn by order; legal to confirm gone in time"}
        for path, t in morning.withdrawn.items()
    ]
    casekit.write_csv(ws / "data/legal_notices.csv", notices)
    tickets = list(TICKETS)
    if not p["purge_everything"]:
        address = p["annex"].split("/")[0][:-1] + "9"
        tickets.append(f"Asked to subscribe at my desk, but never at my old one. [from {address}]")
    if p["sport_by_region"]:
        tickets.append("On holiday abroad, the match reports have different videos. Why?")
    if p["outages"]:
        tickets.append("Error pages for five minutes again. I would rather have had old news.")
    casekit.rng("tickets").shuffle(tickets)
    casekit.write_csv(
        ws / "data/reader_tickets.csv",
        [{"ticket": 5100 + 7 * place, "text": text} for place, text in enumerate(tickets)],
    )
