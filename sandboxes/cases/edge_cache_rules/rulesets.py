"""The rules as found, and the reference rules for a given idea of what is true."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from paper import APP, CAMPUSES, EXTRAS, PARTNER, SIGNED_IN, licensed

import casekit

Rules = dict[str, list[dict[str, Any]]]
DAY = 86400


def read(ws: str | Path) -> Rules:
    return json.loads(Path(ws, "system/rules.json").read_text())


def write(ws: str | Path, rules: Rules) -> None:
    casekit.write_json(Path(ws, "system/rules.json"), rules)


def _stories(sections: list[str]) -> list[str]:
    return [f"{prefix}/{section}/?*" for section in sections for prefix in ("", "/amp")]


def _wall(premium: list[str], admitted: list[dict[str, Any]]) -> list[dict[str, Any]]:
    wall = {"when": {"path": _stories(premium)}, "show": "teaser"}
    return [*({"when": when, "show": "full"} for when in admitted), wall]


def reference(p: dict[str, Any]) -> Rules:
    admitted = [
        {"tier": ["subscriber", "grace"] if p["grace_reads"] else ["subscriber"]},
        {"crawler": True},
        {"network": licensed(p)},
    ]
    if p["partner_reads"]:
        admitted.append({"header": {"referer": PARTNER + "*"}})

    def keep(paths: list[str], limit: str = "", **more: Any) -> dict[str, Any]:
        ttl = p[limit] if limit and not p["purge_everything"] else DAY
        usual = {"keep_query": [], "by_access": True, "stale_if_error": DAY}
        return {"when": {"path": paths}, "ttl": ttl, **usual, **more}

    edition = p["edition_param"]
    fronts = keep(["/", "/*/"], "front_secs", keep_query=["page", edition])
    in_app = {**fronts["when"], "header": {"user-agent": APP}}
    cache = [
        {"when": {"path": ["/account/*", "/archive/*", "/search"]}, "ttl": 0},
        {"when": {"path": [p["personal_path"]], "tier": SIGNED_IN}, "ttl": 0},
        {**fronts, "when": in_app, "headers": ["user-agent"]},
        fronts,
        keep(["/live/*"], "live_secs", keep_query=[edition, p["older_param"]]),
        keep(_stories(["courts"]), "takedown_secs", stale_if_error=0),
    ]
    if p["sport_by_region"]:
        if "sport" in p["purged"]:
            cache.append(keep(["/sport/*"], headers=["x-region"]))
        cache.append(keep(_stories(["sport"]), "story_secs", headers=["x-region"]))
    lasting = [f"/{name}/*" for name in ["img", *EXTRAS, *p["purged"]]]
    cache += [keep(lasting, keep_query=["w"]), keep(["*"], "story_secs")]
    return {"access": _wall(p["premium"], admitted), "cache": cache}


def with_lifetime(rules: Rules, ttl: int) -> Rules:
    """The same rules, with one lifetime for all that they cache."""
    cache = [{**rule, "ttl": ttl if rule["ttl"] else 0} for rule in rules["cache"]]
    return {**rules, "cache": cache}


def as_found(p: dict[str, Any]) -> Rules:
    if p["purge_everything"]:
        return with_lifetime(reference(p), 2)
    admitted = [
        {"tier": ["subscriber"]},
        {"header": {"user-agent": "*bot*"}},
        {"network": list(CAMPUSES.values())[:2]},
        {"header": {"referer": PARTNER + "*"}},
    ]
    key = {"cookies": ["session", "_vid"], "headers": ["x-region"], "by_access": True}
    cache = [
        {"when": {"path": ["/account/*"]}, "ttl": 0},
        {"when": {"path": ["/img/*"]}, "ttl": 3600},
        {"when": {"path": ["/live/*"]}, "ttl": 10, **key},
        {"when": {}, "ttl": 60, **key},
    ]
    return {"access": _wall(p["premium"], admitted), "cache": cache}
