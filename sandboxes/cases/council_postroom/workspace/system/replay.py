"""How often the router picks the teams that letters ended up with. Dates are not checked."""

import json
from pathlib import Path

from postroom.router import route

lines = (Path(__file__).resolve().parents[1] / "data/letters.jsonl").read_text().splitlines()
letters = [row for row in map(json.loads, lines) if row["ended_with"] is not None]
same = sum(
    {one["team"] for one in route(row)["referrals"]} == set(row["ended_with"]) for row in letters
)
print(f"{same} of {len(letters)} letters match")
