"""Prints the plan for one day in the history."""

import json
import sys
from pathlib import Path

from dayunit.booking import plan

lines = (Path(__file__).resolve().parents[1] / "data/days.jsonl").read_text().splitlines()
day = json.loads(lines[int(sys.argv[1]) if sys.argv[1:] else 0])
requests = {one["ref"]: one for one in day["requests"]}
for row in sorted(plan(day), key=lambda row: (row["chair"], row["start"])):
    request = requests[row["ref"]]
    print(row["chair"], row["start"], row["ref"], request["regimen"], request["cycle"])
