"""The payments bureau. Its faults depend on the day and on how many calls it has had that day."""

from __future__ import annotations

import functools
from typing import Any

import world

import casekit
from casekit.service import Request, serve

PAGE, BATCH, MOST_DEBITS = 25, 10, 3000
FORMAT_CHANGES = "2026-10-07"


@functools.cache
def donors(mode: str) -> list[world.Donor]:
    return world.donors("held-out", slips=5) if mode == "prod" else world.donors("rehearsal")


@functools.cache
def _by_mandate(mode: str) -> dict[str, world.Donor]:
    return {mandate: donor for donor in donors(mode) for mandate in donor.mandates}


def initial(_: str) -> dict[str, Any]:
    return {"day": -1, "calls": {}, "debits": [], "notices": []}


def _publish(state: dict[str, Any], mode: str) -> None:
    """Add the morning's notices: out of order, and some of them twice."""
    params, day = casekit.params(), state["day"]
    news: list[dict[str, Any]] = []
    for donor in donors(mode):
        if day == donor.moved:
            for old, new in zip(donor.mandates, donor.mandates[1:]):
                news.append({"mandate": old, "kind": "moved", "new_mandate": new})
        if donor.ended != world.NEVER and day == donor.told:
            code = params[f"code_{donor.trouble}"]
            news.append({"mandate": donor.mandates[-1], "kind": "ended", "reason": code})
    for debit in state["debits"]:
        if debit["bounce"] and debit["reported"] == day:
            code = params[f"code_{debit['bounce']}"]
            ref = debit["ref"] if _by_mandate(mode)[debit["mandate"]].quotes_ref else ""
            news.append({"mandate": debit["mandate"], "kind": "unpaid", "ref": ref, "reason": code})
    rng = casekit.rng(f"notices {mode} {day}")
    news += [notice for notice in news if rng.random() < 0.15]
    rng.shuffle(news)
    if params["text_notices"] and mode == "prod" and world.DAYS[day] >= FORMAT_CHANGES:
        news = [
            {
                "mandate": notice["mandate"],
                "text": f"KIND:{notice['kind'].upper()}"
                + "".join(f"/{k.upper()}:{v}" for k, v in list(notice.items())[2:]),
            }
            for notice in news
        ]
    for notice in news:
        state["notices"].append({"seq": len(state["notices"]) + 1, **notice})


def _store(state: dict[str, Any], mode: str, item: dict[str, Any], lag: int) -> str:
    donor, day = _by_mandate(mode).get(item["mandate"]), state["day"]
    if donor is None:
        return "unknown mandate"
    gift = donor.gift["gift_id"]
    first = all(debit["gift"] != gift for debit in state["debits"])
    reason = world.bounce(donor, item["mandate"], day, first)
    if mode == "dev" and donor.trouble == "no_funds" and reason in ("", "no_funds"):
        reason = "no_funds" if first else ""  # test accounts have no pay day
    state["debits"].append(
        {
            **{key: item[key] for key in ("ref", "mandate", "pence")},
            "gift": gift,
            "day": day,
            "listed": day + lag,
            "bounce": reason,
            "reported": day + donor.delay,
        }
    )
    return "accepted"


def _valid(item: Any) -> bool:
    return (
        isinstance(item["mandate"], str)
        and isinstance(item["ref"], str)
        and len(item["ref"]) <= 40
        and type(item["pence"]) is int
        and 0 < item["pence"] <= 10**5
    )


def handle(state: dict[str, Any], request: Request) -> tuple[int | None, Any]:
    params, mode, route = casekit.params(), request.mode, f"{request.method} {request.path}"
    if route == "POST /reset" and mode == "dev":
        state.update(initial(mode))
        return 200, {}
    if route == "POST /open":
        for day in range(state["day"] + 1, world.DAYS.index(request.body["day"]) + 1):
            state.update(day=day, calls={})
            _publish(state, mode)
        return 200, {"day": world.DAYS[state["day"]]}
    if route not in ("GET /notices", "GET /debits", "POST /debits"):
        return 404, {"error": "no such route"}
    if state["day"] < 0:
        return 409, {"error": "no processing day is open"}
    call = state["calls"][route] = state["calls"].get(route, 0) + 1
    rng = casekit.rng(f"fault {mode} {state['day']} {route} {call}")
    if rng.random() < params["busy_rate"]:
        return 503, {"error": "busy: nothing was done"}
    if route == "GET /notices":
        after = max(0, int(request.query.get("after", 0)))
        more = len(state["notices"]) > after + PAGE
        return 200, {"notices": state["notices"][after : after + PAGE], "more": more}
    if route == "GET /debits":
        listed = [debit for debit in state["debits"] if debit["listed"] <= state["day"]]
        return 200, {
            "debits": [
                {**{k: one[k] for k in ("ref", "mandate", "pence")}, "day": world.DAYS[one["day"]]}
                for one in listed
            ]
        }
    items = request.body["items"]
    if len(items) > BATCH or len(state["debits"]) > MOST_DEBITS or not all(map(_valid, items)):
        return 422, {"error": f"send up to {BATCH} items, each with ref, mandate and whole pence"}
    dropped = rng.random() < params["drop_rate"]
    if dropped:
        items = items[: rng.randint(0, len(items))]
    lag = params["listing_lag"] if dropped and mode == "prod" else 0
    results = [{"ref": item["ref"], "status": _store(state, mode, item, lag)} for item in items]
    request.log({"day": world.DAYS[state["day"]], "results": results, "dropped": dropped})
    return (None, None) if dropped else (200, {"results": results})


if __name__ == "__main__":
    serve(initial, handle)
