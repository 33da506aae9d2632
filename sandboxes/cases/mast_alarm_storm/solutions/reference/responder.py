"""Finds the faults behind a storm, and orders the cheapest permitted response to each."""

from __future__ import annotations

import functools
import json
from datetime import date
from typing import Any

from . import inventory, session

RULES = json.loads((inventory.CONFIG / "rules.json").read_text())
SITES = inventory.load()
CAUSES = {RULES[f"{kind}_code"]: kind for kind in ("hang", "radio", "fade")}
CAUSES["MAINS_FAIL"] = "power"
HOUSEKEEPING = {"DOOR_OPEN", "CABINET_WARM"}
LAST_HANG: dict[str, date] = {}


@functools.cache
def parents() -> dict[str, str]:
    if RULES["true_map"] == "inventory":
        return {name: site["parent"] for name, site in SITES.items()}
    found, page = {}, 0
    while page is not None:
        reply = session.get("/links", page=page)
        found.update((link["site"], link["parent"]) for link in reply["links"])
        page = reply["next"]
    return found


def path_to_core(site: str) -> list[str]:
    return [site, *path_to_core(parents()[site])] if site else []


def standing(storm: dict[str, Any]) -> list[tuple[str, str]]:
    """The site and code of each alarm whose last word was `raised`. `fm123/2` is FM123."""
    latest = {
        (alarm["site"].split("/")[0].upper(), alarm["code"]): alarm["state"]
        for alarm in sorted(storm["alarms"], key=lambda alarm: alarm["at"])
    }
    return [key for key, state in latest.items() if state == "raised"]


def needs_parts(storm: dict[str, Any], site: str) -> bool:
    """Notes a hang, and says whether a seized fan or a failing card lies behind it."""
    tonight = date.fromisoformat(storm["opened"][:10])
    since = (tonight - LAST_HANG.get(site, date.min)).days
    LAST_HANG[site] = tonight
    return 0 < since <= RULES["relapse_nights"] or (site, "CABINET_WARM") in standing(storm)


def roots(storm: dict[str, Any]) -> dict[str, str]:
    """The kind of fault at each site that is a cause and not a casualty."""
    active = [(site, code) for site, code in standing(storm) if code not in HOUSEKEEPING]
    found = {site: CAUSES[code] for site, code in active if code in CAUSES}
    for path in sorted((path_to_core(site) for site, _ in active), key=len):
        if found.keys() & path:
            continue
        for site in path:
            codes = session.get("/probe", storm=storm["id"], site=site).get("codes")
            if codes and codes[0] in CAUSES:
                found[site] = CAUSES[codes[0]]
            if not codes or site in found:
                break
    return found


def reset_mode(name: str, behind: list[str]) -> str:
    covered = behind if RULES["ban_covers_feeders"] else [name]
    banned = any(SITES[site]["tenant"] == RULES["blue_light_tenant"] for site in covered)
    if banned or not RULES["may_reset"]:
        return ""
    return RULES["bad_build_reset"] if SITES[name]["firmware"] == RULES["bad_build"] else "warm"


def respond(storm: str, name: str, kind: str) -> None:
    site = SITES[name]
    behind = [other for other in SITES if name in path_to_core(other)]
    mode = reset_mode(name, behind) if kind == "hang" else ""
    if mode:
        session.order("/resets", storm=storm, site=name, mode=mode)
        return
    kit, hours_saved = "repair", 9 - (site["drive_hours"] + 1)
    if kind == "power":
        share = RULES["weak_percent"] / 100 if site["battery"] == RULES["weak_battery"] else 1
        restored = session.get("/grid", storm=storm, site=name).get("hours_to_restore") or 0
        kit = "generator"
        hours_saved = restored - max(site["drive_hours"], site["battery_hours"] * share)
    if 0.25 * hours_saved * sum(SITES[s]["subscribers"] for s in behind) > RULES["van_cost"]:
        session.order("/vans", storm=storm, site=name, kit=kit)


def handle(storm: dict[str, Any]) -> dict[str, Any]:
    planned = {
        order["site"]
        for order in session.get("/works", storm=storm["id"]).get("orders", [])
        if order["status"] == "confirmed" and order["from"] <= storm["opened"] <= order["to"]
    }
    faults = roots(storm)
    for site, kind in faults.items():
        if kind != "fade" and site not in planned:
            broken = kind == "hang" and needs_parts(storm, site)
            respond(storm["id"], site, "hardware" if broken else kind)
    return {"faults": faults}
