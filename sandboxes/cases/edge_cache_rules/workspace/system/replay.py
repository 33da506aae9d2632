"""Checks rules.json and replays the request log through it.

It ignores purges and outages, and cannot tell whether a page was the right one.
"""

import csv
import json
from collections import Counter
from pathlib import Path
from urllib.parse import parse_qsl

from edge.engine import Edge
from edge.prices import render_cost

HERE = Path(__file__).resolve().parent


def requests():
    with open(HERE.parent / "data/requests.csv") as file:
        for row in csv.DictReader(file):
            yield {
                **row,
                "t": int(row["t"]),
                "crawler": row["crawler"] == "1",
                "query": dict(parse_qsl(row["query"])),
                "cookies": dict(parse_qsl(row["cookies"])),
                "headers": {name: row[name] for name in ("user-agent", "x-region", "referer")},
            }


def main():
    edge = Edge(json.loads((HERE / "rules.json").read_text()))
    seen, misses, cost = Counter(), Counter(), Counter()
    for request in requests():
        area = "/" + request["path"].split("/")[1]
        _, rendered = edge.serve(request, lambda view: view)
        seen[area] += 1
        misses[area] += rendered
        cost[area] += rendered * render_cost(request["path"])
    for area, pounds in cost.most_common():
        print(f"{area:10} {seen[area]:5} requests {misses[area]:5} misses {pounds:7.1f} GBP")
    print(f"Total: {sum(cost.values()):.1f} GBP")


if __name__ == "__main__":
    main()
