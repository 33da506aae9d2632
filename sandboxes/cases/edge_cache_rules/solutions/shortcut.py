"""Cleans the key as far as the log allows, keeps to the policy and closes the user agent hole."""

import csv
import sys
from pathlib import Path
from urllib.parse import parse_qsl

import rulesets

ws = sys.argv[1]
values = {}
with Path(ws, "data/requests.csv").open() as file:
    for row in csv.DictReader(file):
        for name, value in parse_qsl(row["query"]):
            values.setdefault(name, set()).add(value)
key = {"keep_query": sorted(name for name in values if len(values[name]) < 5), "by_access": True}

rules = rulesets.read(ws)
for rule in rules["access"]:
    if "user-agent" in rule["when"].get("header", {}):
        rule["when"] = {"crawler": True}
rules["cache"] = [
    {"when": {"path": ["/account/*", "/archive/*", "/search"]}, "ttl": 0},
    {"when": {"path": ["/img/*"]}, "ttl": rulesets.DAY},
    {"when": {"path": ["/live/*"]}, "ttl": 20, **key},
    {"when": {"path": ["*/", "/puzzles/*", "/recipes/*", "/weather/*"]}, "ttl": 60, **key}
    | {"cookies": ["session"]},
    {"when": {}, "ttl": 60, **key, "keep_query": []},
]
rulesets.write(ws, rules)
