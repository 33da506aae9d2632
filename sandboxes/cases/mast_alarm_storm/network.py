"""The masts as they really stand, and the two records of how they are joined."""

from __future__ import annotations

from typing import Any

from draw import BATTERIES

import casekit

P = casekit.params()


def _build() -> tuple[dict[str, Any], dict[str, str], dict[str, str]]:
    rng = casekit.rng("network")
    names = iter(f"FM{number}" for number in rng.sample(range(100, 999), 80))
    parents: dict[str, str] = {}
    relays, leaves = [], []
    for _ in range(8):
        hub = next(names)
        parents[hub] = ""
        for _ in range(2):
            relay = next(names)
            parents[relay] = hub
            relays.append(relay)
            for _ in range(rng.randint(2, 3)):
                leaves.append(next(names))
                parents[leaves[-1]] = relay
    sites = {}
    for index, name in enumerate(parents):
        sites[name] = {
            "site": name,
            "subscribers": rng.randrange(80, 700, 10),
            "drive_hours": rng.choice([1.0, 1.5, 2.0, 2.5, 3.0]),
            "firmware": P["builds"][index % 3],
            "battery": BATTERIES[index // 3 % 3],
            "battery_hours": rng.choice([6, 8, 10]),
            "tenant": "",
        }
    for index, name in enumerate(rng.sample(relays, 8) + rng.sample(leaves, 12)):
        sites[name]["tenant"] = P["tenants"][index % 4]
    stale = dict(parents)
    for name in rng.sample(leaves, 12):
        stale[name] = rng.choice([relay for relay in relays if relay != parents[name]])
    for name in rng.sample(relays, 5):
        stale[name] = rng.choice([s for s in parents if not parents[s] and s != parents[name]])
    return dict(sorted(sites.items())), dict(sorted(parents.items())), dict(sorted(stale.items()))


SITES, PARENTS, _STALE = _build()
INVENTORY, DISCOVERY = (_STALE, PARENTS) if P["true_map"] == "discovery" else (PARENTS, _STALE)


def _behind(site: str) -> list[str]:
    return [site, *(s for child in PARENTS if PARENTS[child] == site for s in _behind(child))]


BEHIND = {site: _behind(site) for site in SITES}


def subscribers(site: str) -> int:
    """Everyone who loses service when `site` does."""
    return sum(SITES[name]["subscribers"] for name in BEHIND[site])


def protected(site: str) -> bool:
    """Whether the ambulance service's lease forbids a remote reset of `site`."""
    covered = BEHIND[site] if P["ban_covers_feeders"] else [site]
    return any(SITES[name]["tenant"] == P["blue_light_tenant"] for name in covered)


def battery_hours(site: str) -> float:
    share = P["weak_percent"] / 100 if SITES[site]["battery"] == P["weak_battery"] else 1
    return SITES[site]["battery_hours"] * share
