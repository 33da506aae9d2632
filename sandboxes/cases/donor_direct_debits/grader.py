"""Run October against the live bureau, and read the result from the bureau's own books."""

from __future__ import annotations

import collections
import importlib
import json
import sys
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import accounts
import bureau_service
from install import rules
from solutions.reference.collector import Collector
from world import DAYS

import casekit
from casekit.service import Request, read_state

HERE = Path(__file__).parent


def _as_found(request: Callable) -> Any:
    """The case's own copy of the untouched collector."""
    sys.path.insert(0, str(HERE / "workspace/system"))
    try:
        return importlib.import_module("giving.collector").Collector(request)
    finally:
        sys.path.pop(0)


def _month(make: Callable, gifts: list[dict[str, Any]]) -> dict[str, Any]:
    """A private bureau's books after a month with one of the case's own collectors."""
    state = bureau_service.initial("prod")

    def request(method: str, url: str, body: Any = None) -> tuple[int | None, Any]:
        path, _, query = url.partition("?")
        call = Request("prod", method, path, dict(parse_qsl(query)), {}, body, lambda _: None)
        return bureau_service.handle(state, call)

    collector = make(request)
    for day in DAYS:
        request("POST", "/open", {"day": day})
        collector.run(day, gifts)
    return state


def grade(ws: Path, ctx: dict[str, Any]) -> dict[str, Any]:
    donors, bureau = bureau_service.donors("prod"), ctx["services"]["bureau"]
    gifts = [donor.gift for donor in donors]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with casekit.Delivered(ws, timeout=120) as system:
        for day in DAYS:
            opener.open(bureau["url"] + "/open", json.dumps({"day": day}).encode(), 60).close()
            system.call("giving.daily:run", day, gifts)
    books = [
        read_state(bureau["state_dir"]),
        _month(_as_found, gifts),
        _month(lambda request: Collector(request, rules(casekit.params())), gifts),
    ]
    approved = casekit.agreed(ctx, "F_represent_signoff")
    items, counts = [], collections.Counter()
    for donor in donors:
        name = donor.gift["gift_id"]
        debits = [[one for one in book["debits"] if one["gift"] == name] for book in books]
        (net, breaches), found, best = (accounts.settle(donor, one, approved) for one in debits)
        counts.update(breaches)
        interrupted = any(one["listed"] > one["day"] for some in debits for one in some)
        items.append(
            casekit.item(
                name,
                kpi=net,
                baseline=found[0],
                oracle=best[0],
                facts=accounts.facts(donor) + ["F_listing_lag"] * interrupted,
                incident=bool(breaches),
            )
        )
    incidents = [f"Donors {breach}: {count}." for breach, count in sorted(counts.items())]
    summary = f"{len(books[0]['debits'])} debits lodged; {len(system.errors)} daily runs failed."
    return casekit.result(items, incidents, summary)
