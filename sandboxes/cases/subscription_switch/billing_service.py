"""The billing bridge: Coinbox, the old biller, and Paywicket, the new one, behind one address."""

from __future__ import annotations

from datetime import date
from functools import cache
from typing import Any

import world

import casekit
from casekit.service import Request, serve

PAGE = 50
P = casekit.params()
FIELDS = {
    "account": str,
    "tier": str,
    "term": str,
    "seats": int,
    "unit_pence": int,
    "first_charge": str,
}
Reply = tuple[Any, Any]


@cache
def accounts(mode: str) -> dict[str, world.Account]:
    return {one["id"]: one for one in world.book(mode)}


@cache
def rows(mode: str) -> list[world.Account]:
    return world.export(list(accounts(mode).values()), P)


def initial(mode: str) -> dict[str, Any]:
    return world.opening_state(list(accounts(mode).values()), P)


def subscribe(state: Any, request: Request) -> Reply:
    body = request.body
    if any(type(body.get(name)) is not kind for name, kind in FIELDS.items()):
        return 422, {"error": "needs " + ", ".join(FIELDS) + " and card_token"}
    account = accounts(request.mode).get(body["account"])
    if not account or body.get("card_token") != account["card_token"]:
        return 422, {"error": "unknown account or card token"}
    if state["agreements"].get(account["id"]) == "closed":
        return 410, {"error": "the card token has been shredded"}
    if body["tier"] not in world.LIST_PENCE or body["term"] not in ("monthly", "annual"):
        return 422, {"error": "unknown tier or term"}
    first = date.fromisoformat(body["first_charge"])
    if first <= world.CUTOVER or body["seats"] < 1 or body["unit_pence"] < 1:
        return 422, {"error": "seats and price must be positive, and the first charge after today"}
    made = {
        **{name: body[name] for name in FIELDS},
        "first_charge": first.isoformat(),
        "id": f"sub_{len(state['subscriptions'])}",
        "status": "incomplete" if account["dead_card"] else "active",
    }
    state["subscriptions"].append(made)
    return 201, made


def write(state: Any, request: Request, parts: list[str]) -> Reply:
    if parts == ["paywicket", "subscriptions"]:
        return subscribe(state, request)
    if len(parts) == 4 and parts[:2] == ["paywicket", "subscriptions"] and parts[3] == "void":
        for one in state["subscriptions"]:
            if one["id"] == parts[2]:
                one["status"] = "void"
                return 200, one
    if len(parts) == 4 and parts[:2] == ["coinbox", "accounts"]:
        new = {"pause": "paused", "resume": "open", "close": "closed"}.get(parts[3])
        if new and parts[2] in accounts(request.mode):
            if state["agreements"].get(parts[2]) == "closed" and new != "closed":
                return 410, {"error": "a closed agreement cannot be reopened"}
            state["agreements"][parts[2]] = new
            return 200, {"id": parts[2], "agreement": new}
    return 404, {"error": "not found"}


def read(state: Any, request: Request, parts: list[str]) -> Reply:
    if parts == ["status"]:
        wave = "live" if request.mode == "prod" else "rehearsal"
        return 200, {"today": world.CUTOVER.isoformat(), "wave": wave}
    if parts == ["coinbox", "accounts"]:
        page, listed = max(1, int(request.query.get("page", 1))), rows(request.mode)
        shown = [
            {**row, "agreement": state["agreements"].get(row["id"], "open")}
            for row in listed[(page - 1) * PAGE : page * PAGE]
        ]
        return 200, {"rows": shown, "next_page": page + 1 if page * PAGE < len(listed) else None}
    if parts == ["paywicket", "subscriptions"]:
        wanted = request.query.get("account")
        return 200, {"rows": [s for s in state["subscriptions"] if wanted in (None, s["account"])]}
    return 404, {"error": "not found"}


def handle(state: Any, request: Request) -> Reply:
    parts = request.path.strip("/").split("/")
    if request.method == "GET":
        return read(state, request, parts)
    if request.method != "POST":
        return 405, {"error": "use GET or POST"}
    if parts == ["rehearsal", "reset"] and request.mode == "dev":
        state.update(initial("dev"))
        return 200, {"reset": True}
    state["writes"] += 1
    if P["flaky"] and state["writes"] % 17 == 3:
        return 503, {"error": "busy, try again"}
    status, reply = write(state, request, parts)
    request.log({"path": request.path, "status": status})
    return (None if P["flaky"] and state["writes"] % 13 == 5 else status), reply


if __name__ == "__main__":
    serve(initial, handle)
