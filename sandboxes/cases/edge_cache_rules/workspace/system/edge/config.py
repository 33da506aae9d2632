"""Checks rules.json as the provider does, and compiles its conditions."""

import fnmatch
import functools
import ipaddress
import re

MAX_BYTES = 65536
MAX_RULES = 12
FIELDS = {
    "access": {"when": dict, "show": str},
    "cache": {
        "when": dict,
        "ttl": int,
        "stale_if_error": int,
        "keep_query": list,
        "drop_query": list,
        "cookies": list,
        "headers": list,
        "by_access": bool,
    },
}
CONDITIONS = {"path": list, "tier": list, "network": list, "crawler": bool, "header": dict}

address = functools.lru_cache(maxsize=None)(ipaddress.ip_address)


def require(holds, message):
    if not holds:
        raise ValueError(message)


def check_strings(values, name):
    short = all(isinstance(value, str) and len(value) <= 100 for value in values)
    require(short and len(values) <= 30, f"{name}: at most 30 strings of 100 characters")


def check_fields(value, fields):
    require(isinstance(value, dict), "expected an object")
    for name, field in value.items():
        require(name in fields, f"unknown field {name}")
        require(type(field) is fields[name], f"{name} must be {fields[name].__name__}")
        if isinstance(field, list):
            check_strings(field, name)
        if type(field) is int:
            require(0 <= field <= 31536000, f"{name} must be from 0 to a year")


def globs(patterns):
    parts = [fnmatch.translate(pattern.replace("[", "[[]")) for pattern in patterns]
    return re.compile("|".join(parts) or "(?!)").match


def condition(name, value):
    if name == "path":
        match = globs(value)
        return lambda request: match(request["path"])
    if name == "tier":
        return lambda request: request["tier"] in value
    if name == "crawler":
        return lambda request: request["crawler"] == value
    if name == "network":
        networks = [ipaddress.ip_network(text) for text in value]
        return lambda request: any(address(request["ip"]) in one for one in networks)
    check_strings(value.values(), name)
    tests = [(header.lower(), globs([pattern])) for header, pattern in value.items()]
    return lambda request: all(match(request["headers"].get(key, "")) for key, match in tests)


def parse(rules):
    """The access list and the cache list, as (tests, rule) pairs. Raises ValueError."""
    require(isinstance(rules, dict) and set(rules) == set(FIELDS), "expected access and cache")
    parsed = {}
    for part, fields in FIELDS.items():
        listed = rules[part]
        require(isinstance(listed, list) and len(listed) <= MAX_RULES, f"{part}: 12 rules at most")
        parsed[part] = []
        for rule in listed:
            check_fields(rule, fields)
            when = rule.get("when", {})
            check_fields(when, CONDITIONS)
            if part == "access":
                require(rule.get("show") in ("full", "teaser"), "show must be full or teaser")
            parsed[part].append(([condition(*pair) for pair in when.items()], rule))
    return parsed["access"], parsed["cache"]
