"""A morning's readers and edits, and the page that each reader ought to get."""

from __future__ import annotations

import bisect
import math
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from paper import ANNEXES, APP, CAMPUSES, EXTRAS, PARTNER, SECTIONS, SIGNED_IN, licensed

import casekit

Request = dict[str, Any]
SHARES = {
    "story": 44,
    "front": 16,
    "live": 10,
    "image": 8,
    "extra": 9,
    "archive": 9,
    "search": 2,
    "account": 2,
}
SECONDS_BETWEEN_EDITS = {"live": 25, "front": 110, "story": 420}


class Page(NamedTuple):
    content: tuple[str, ...]
    reader: str  # whose name is on it, if anyone's
    view: str
    rendered: int


class Visit(NamedTuple):
    request: Request  # all that the edge can see
    kind: str
    section: str
    source: str  # the path of the original, for an /amp/ copy
    content: tuple[str, ...]
    reader: str
    view: str  # "full" or "teaser", as the reader deserves
    facts: list[str]


class Morning:
    """Sampled traffic at about one request a second."""

    def __init__(self, purpose: str, seconds: int) -> None:
        self.params = casekit.params()
        self._rng = rng = casekit.rng(purpose)
        self._seconds = seconds
        # The log is from a quiet day, with little use of the app and little scrolling back.
        self._app_share, self._scrolling = (0.04, 0.05) if purpose == "history" else (0.25, 0.35)
        self._stories = {
            section: [f"/{section}/{number}" for number in rng.sample(range(10000, 99999), 5)]
            for section in [*SECTIONS, "courts"]
        }
        self._blogs = [f"/live/{number}" for number in rng.sample(range(100, 999), 2)]
        self._fronts = ["/"] + [f"/{section}/" for section in self._stories]
        self._new_tracker = rng.choice(["shr", "nlid", "ref_src", "igx", "pushid", "mcid"])
        self.edits: dict[str, list[int]] = {}
        stories = [path for paths in self._stories.values() for path in paths]
        for kind, paths in (("live", self._blogs), ("front", self._fronts), ("story", stories)):
            for path in paths:
                count = seconds // SECONDS_BETWEEN_EDITS[kind]
                self.edits[path] = sorted(rng.sample(range(seconds), count))
        self.withdrawn = {
            path: rng.randrange(seconds // 4, seconds * 3 // 4)
            for path in self._stories["courts"][:4]
        }
        for path, when in self.withdrawn.items():
            self.edits[path] = [edit for edit in self.edits[path] if edit < when] + [when]
        starts = range(1500, seconds, 2400) if self.params["outages"] else []
        self._outages = [start + rng.randrange(300) for start in starts]
        self.visits = [self._visit(second) for second in range(seconds)]

    def down(self, second: int) -> bool:
        return any(start <= second < start + 300 for start in self._outages)

    def purges(self) -> list[tuple[int, str]]:
        found = []
        for path, edits in self.edits.items():
            _, section, *rest = path.split("/")
            if self.params["purge_everything"]:
                copies = [path, "/amp" + path] if path in self._stories.get(section, []) else [path]
            else:
                copies = [path] if section in self.params["purged"] and any(rest) else []
            found += [(second, copy) for second in edits for copy in copies]
        return sorted(found)

    def outdated_for(self, visit: Visit, page: Page) -> float:
        """Seconds since this copy was first superseded."""
        edits = self.edits.get(visit.source, [])
        after = bisect.bisect_right(edits, page.rendered)
        return visit.request["t"] - edits[after] if after < len(edits) else -math.inf

    def _address(self, kind: str) -> tuple[str, str, dict[str, str]]:
        """A path, its section, and the parameters that change the page."""
        rng, section, query = self._rng, "", {}
        if kind == "story":
            section = rng.choice(list(self._stories))
            path = rng.choices(self._stories[section], [8, 4, 2, 1, 1])[0]
        elif kind in ("front", "live"):
            paths = self._blogs if kind == "live" else ["/"] * 9 + self._fronts
            path = rng.choice(paths)
            if rng.random() < 0.35:
                query[self.params["edition_param"]] = rng.choice("123")
            if path == "/" and rng.random() < 0.15:
                query["page"] = "2"
            if kind == "live" and rng.random() < self._scrolling:
                query[self.params["older_param"]] = rng.choice("12")
        elif kind == "image":
            path, query = f"/img/{rng.randrange(12)}.jpg", {"w": rng.choice(["400", "1200"])}
        elif kind == "extra":
            path = f"/{rng.choice(EXTRAS)}/{rng.randrange(3)}"
        elif kind == "archive":
            path = f"/archive/{rng.randrange(1990, 2020)}/{rng.randrange(10000)}"
        elif kind == "search":
            path, query = "/search", {"q": f"topic{rng.randrange(900)}"}
        else:
            path = f"/account/{rng.choice(['billing', 'profile'])}"
        return path, section, query

    def _reader(self) -> tuple[Request, bool]:
        """Who is asking, and whether they may read premium stories."""
        rng, p = self._rng, self.params
        tier = rng.choices(["anonymous", *SIGNED_IN], [56, 11, 20, 8, 5])[0]
        person = rng.randrange(4000)
        cookies = {"_vid": f"v{person}"} if rng.random() < 0.6 else {}
        if tier != "anonymous":
            cookies["session"] = f"{tier[0]}{person}"
        how = rng.choices(["home", "campus", "partner", "crawler", "scraper"], [46, 36, 9, 3, 6])[0]
        network = rng.choice([*CAMPUSES.values(), *ANNEXES, *ANNEXES])
        browser = APP if rng.random() < self._app_share else "Browser/9"
        prefix, _, first = network.split("/")[0].rpartition(".")
        on_campus = f"{prefix}.{int(first) + rng.randrange(64)}"
        if how in ("crawler", "scraper"):
            tier, cookies = "anonymous", {}
        request = {
            "tier": tier,
            "crawler": how == "crawler",
            "ip": on_campus if how == "campus" else f"203.0.113.{person % 256}",
            "cookies": cookies,
            "headers": {
                "user-agent": "Searchbot/2" if how in ("crawler", "scraper") else browser,
                "x-region": rng.choice(["uk", "uk", "uk", "eu", "row"]),
                "referer": PARTNER if how == "partner" else "",
            },
        }
        entitled = (
            tier == "subscriber"
            or how == "crawler"
            or (tier == "grace" and p["grace_reads"])
            or (how == "partner" and p["partner_reads"])
            or (how == "campus" and network in licensed(p))
        )
        return request, entitled

    def _visit(self, second: int) -> Visit:
        rng, p = self._rng, self.params
        kind = rng.choices(list(SHARES), list(SHARES.values()))[0]
        source, section, query = self._address(kind)
        path = "/amp" + source if section and rng.random() < 0.2 else source
        request, entitled = self._reader()
        content = (path, *(f"{name}={value}" for name, value in sorted(query.items())))
        if section == "sport" and p["sport_by_region"]:
            content += (request["headers"]["x-region"],)
        if kind == "front" and request["headers"]["user-agent"] == APP:
            content += (APP,)
        if kind in ("story", "front", "live", "extra"):
            for name, chance, values in (
                (p["noise_param"], 0.35, 3),
                ("utm_campaign", 0.25, 9),
                ("clid", 0.2, 10**6),
                (self._new_tracker, 0.15, 10**6),
            ):
                if rng.random() < chance:
                    query[name] = str(1 + rng.randrange(values))
        request.update(t=second, path=path, query=query)
        personal = kind == "account" or fnmatchcase(path, p["personal_path"])
        premium = section in p["premium"]
        turns_on = {
            "F_page_inputs": True,
            "F_personal": personal,
            "F_purges": bool(section),
            "F_freshness": source in self.edits,
            "F_takedown": section == "courts",
            "F_entitlement": premium,
            "F_amp": path != source,
            "F_annex": premium and request["ip"].startswith("192."),
        }
        reader = request["cookies"].get("session", "") if personal else ""
        view = "teaser" if premium and not entitled else "full"
        facts = [fact for fact, holds in turns_on.items() if holds]
        return Visit(request, kind, section, source, content, reader, view, facts)
