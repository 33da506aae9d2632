"""The new system's import API. Going live invites families and cannot be undone."""

from __future__ import annotations

import re
from datetime import date
from typing import Any

from world import SCHOOLS

import casekit
from casekit.service import Request, serve

BATCH = 50
Reply = tuple[Any, Any]


def initial(mode: str) -> dict[str, Any]:
    return {"guardians": {}, "pupils": {}, "live": [], "keys": {}, "writes": 0, "serial": 0}


def _is_date(text: str) -> bool:
    try:
        return str(date.fromisoformat(text)) == text
    except ValueError:
        return False


def _texts(record: Any, *names: str) -> dict[str, str]:
    values = {name: record.get(name) or "" for name in names}
    if not all(isinstance(value, str) and len(value) < 200 for value in values.values()):
        raise TypeError
    return values


def _add_guardians(state: Any, request: Request) -> Reply:
    key = request.headers.get("idempotency-key")
    if key in state["keys"]:
        return 200, {"ids": state["keys"][key]}
    records = [
        {**_texts(one, "name", "email", "phone"), "legacy_ids": list(map(str, one["legacy_ids"]))}
        for one in request.body["records"]
    ]
    ids = []
    for record in records:
        state["serial"] += 1
        ids.append(f"G{state['serial']}")
        state["guardians"][ids[-1]] = record
    if key:
        state["keys"][key] = ids
    return 200, {"ids": ids}


def _refusal(state: Any, request: Request, pupil: dict[str, Any]) -> str | None:
    held_by = state["pupils"].get(pupil["number"], pupil)["school"]
    if pupil["school"] not in SCHOOLS[request.mode]:
        return "unknown school"
    if pupil["school"] in state["live"] or held_by in state["live"]:
        return "the school is live and closed to imports"
    if pupil["status"] not in ("current", "former"):
        return "unknown status"
    if any(link["guardian_id"] not in state["guardians"] for link in pupil["contacts"]):
        return "unknown guardian"
    if request.body.get("lenient"):
        return None
    if not re.fullmatch(r"H\d{6}", pupil["number"]):
        return "bad pupil number"
    return None if _is_date(pupil["dob"]) else "bad date of birth"


def _put_pupils(state: Any, request: Request) -> Reply:
    pupils = [
        {
            **_texts(one, "number", "school", "first_name", "last_name", "dob", "status"),
            "contacts": [
                {**_texts(link, "guardian_id"), "portal": bool(link.get("portal"))}
                for link in one.get("contacts", [])
            ],
        }
        for one in request.body["records"]
    ]
    rejected = []
    for pupil in pupils:
        reason = _refusal(state, request, pupil)
        if reason:
            rejected.append({"number": pupil["number"], "reason": reason})
        else:
            dob = pupil["dob"] if _is_date(pupil["dob"]) else "1900-01-01"
            state["pupils"][pupil["number"]] = {**pupil, "dob": dob}
    return 200, {"accepted": len(pupils) - len(rejected), "rejected": rejected}


def _write(state: Any, request: Request) -> Reply:
    if len(request.body["records"]) > BATCH:
        return 413, {"error": f"at most {BATCH} records a request"}
    state["writes"] += 1
    turn = state["writes"] % 5 if casekit.params()["flaky"] else None
    if turn == 4:
        return 503, {"error": "busy, try again"}
    status, reply = (_add_guardians if request.path == "/guardians" else _put_pupils)(
        state, request
    )
    return (None if turn == 2 else status), reply


def _clear(state: Any) -> Reply:
    pupils = {key: one for key, one in state["pupils"].items() if one["school"] in state["live"]}
    linked = {link["guardian_id"] for one in pupils.values() for link in one["contacts"]}
    guardians = {key: one for key, one in state["guardians"].items() if key in linked}
    state.update(pupils=pupils, guardians=guardians, keys={})
    return 200, {"cleared": True}


def _invitations(state: Any, school: str) -> list[dict[str, Any]]:
    return [
        {"pupil": pupil["number"], **state["guardians"][link["guardian_id"]]}
        for pupil in state["pupils"].values()
        for link in pupil["contacts"]
        if pupil["school"] == school and link["portal"]
    ]


def handle(state: Any, request: Request) -> Reply:
    route = (request.method, request.path)
    if route in (("POST", "/guardians"), ("POST", "/pupils")):
        return _write(state, request)
    if route in (("GET", "/guardians"), ("GET", "/pupils")):
        return 200, state[request.path[1:]]
    if route == ("GET", "/schools"):
        return 200, {school: {"live": school in state["live"]} for school in SCHOOLS[request.mode]}
    if route == ("DELETE", "/staged"):
        return _clear(state)
    for school in SCHOOLS[request.mode]:
        if route == ("GET", f"/schools/{school}/preview"):
            return 200, {"invitations": _invitations(state, school)}
        if route == ("POST", f"/schools/{school}/go-live"):
            if school in state["live"]:
                return 200, {"live": True, "invited": 0}
            state["live"].append(school)
            invited = len(_invitations(state, school))
            request.log({"action": "go-live", "school": school, "invited": invited})
            return 200, {"live": True, "invited": invited}
    return 404, {"error": "no such endpoint"}


if __name__ == "__main__":
    serve(initial, handle)
