"""The element manager: link discovery, probes, works orders, resets and the van desk."""

from __future__ import annotations

import functools
from typing import Any

import world
from network import BEHIND, DISCOVERY, SITES

from casekit.service import Request, serve

PROBES_PER_STORM = 4
PAGE = 25
ORDERS = {"/resets": ("mode", ("warm", "cold")), "/vans": ("kit", ("repair", "generator"))}


@functools.cache
def _storms(mode: str) -> dict[str, Any]:
    return {storm["feed"]["id"]: storm for storm in world.storms(mode)}


def _links(page: int) -> dict[str, Any]:
    links = [{"site": site, "parent": parent} for site, parent in DISCOVERY.items()]
    more = (page + 1) * PAGE < len(links)
    return {"links": links[page * PAGE : (page + 1) * PAGE], "next": page + 1 if more else None}


def _probe(storm: dict[str, Any], site: str) -> list[str]:
    for fault in storm["faults"]:
        if site in BEHIND[fault["site"]]:
            return [world.CODES[fault["kind"]] if site == fault["site"] else "BACKHAUL_LOSS"]
    return []


def _order(state: dict[str, Any], request: Request) -> tuple[int, Any]:
    body, (field, choices) = request.body, ORDERS[request.path]
    if body[field] not in choices:
        return 400, {"error": f"{field} must be one of {', '.join(choices)}"}
    key = request.headers.get("idempotency-key")
    if key and key in state["keys"]:
        return 200, {"accepted": True, "repeat": True}
    if key:
        state["keys"].append(key)
    request.log({"storm": body["storm"], "site": body["site"], "action": body[field]})
    return 200, {"accepted": True, "repeat": False}


def handle(state: dict[str, Any], request: Request) -> tuple[int | None, Any]:
    path, ordering = request.path, request.path in ORDERS
    if request.method != ("POST" if ordering else "GET"):
        return 405, {"error": "wrong method"}
    given = request.body if ordering else request.query
    name, site = given.get("storm", ""), given.get("site", "")
    subject = f"{name}/{site}" if name else given.get("page", "0")
    hiccup = "" if path + subject in state["failed"] else world.hiccup(path, subject)
    if hiccup:
        state["failed"].append(path + subject)
    if hiccup == "busy":
        return 503, {"error": "busy; nothing was done"}
    if path == "/links":
        return 200, _links(int(given.get("page", 0)))
    storm = _storms(request.mode).get(name)
    if storm and path == "/works":
        return 200, {"orders": storm["works"]}
    if not storm or site not in SITES:
        return 404, {"error": "no such storm or site"}
    if ordering:
        status, reply = _order(state, request)
        return (None if hiccup == "lost" else status), reply
    if path == "/grid":
        cuts = {f["site"]: f["grid_hours"] for f in storm["faults"] if f["kind"] == "power"}
        return 200, {"hours_to_restore": cuts.get(site)}
    if path != "/probe":
        return 404, {"error": "no such endpoint"}
    probed = state["probed"].setdefault(name, [])
    if site not in probed:
        if len(probed) == PROBES_PER_STORM:
            return 429, {"error": "no modem is free for this storm"}
        probed.append(site)
    return 200, {"codes": _probe(storm, site)}


if __name__ == "__main__":
    serve(lambda mode: {"keys": [], "failed": [], "probed": {}}, handle)
