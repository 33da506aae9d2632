"""The paywall decision and the cache."""

from collections import OrderedDict

from . import config

CAPACITY = 200


def first(rules, request):
    for tests, rule in rules:
        for test in tests:
            if not test(request):
                break
        else:
            return rule
    return {}


def cache_key(rule, request, view):
    query = [
        (name, value)
        for name, value in sorted(request["query"].items())
        if name in rule.get("keep_query", [name]) and name not in rule.get("drop_query", [])
    ]
    return (
        request["path"],
        tuple(query),
        tuple((name, request["cookies"].get(name)) for name in rule.get("cookies", [])),
        tuple((name, request["headers"].get(name.lower())) for name in rule.get("headers", [])),
        view if rule.get("by_access") else None,
    )


class Edge:
    def __init__(self, rules):
        self.access, self.cache = config.parse(rules)
        self.store = OrderedDict()

    def purge(self, path):
        for key in [key for key in self.store if key[0] == path]:
            del self.store[key]

    def serve(self, request, origin):
        """The page (None for an error), and whether the origin rendered it just now.

        `origin(view)` renders the page, or gives None while the origin is down.
        """
        view = first(self.access, request).get("show", "full")
        rule = first(self.cache, request)
        if not rule.get("ttl"):
            page = origin(view)
            return page, page is not None

        key, now = cache_key(rule, request, view), request["t"]
        stored_at, stored = self.store.get(key, (now, None))
        if stored is not None:
            self.store.move_to_end(key)
            if now - stored_at < rule["ttl"]:
                return stored, False
        page = origin(view)
        if page is None:
            usable = now - stored_at < rule["ttl"] + rule.get("stale_if_error", 0)
            return (stored if usable else None), False
        self.store[key] = (now, page)
        if len(self.store) > CAPACITY:
            self.store.popitem(last=False)
        return page, True
