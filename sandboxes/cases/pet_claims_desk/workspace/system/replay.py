"""Count where March's claims would go, on a typical day's capacity."""

import json
from collections import Counter
from itertools import groupby
from pathlib import Path

from router import route_day

DATA = Path(__file__).resolve().parent.parent / "data"

if __name__ == "__main__":
    capacity = json.loads((DATA / "example_day.json").read_text())["capacity"]
    claims = map(json.loads, (DATA / "claims_march.jsonl").read_text().splitlines())
    counts = Counter()
    for date, batch in groupby(claims, key=lambda claim: claim["received"]):
        day = {"date": date, "capacity": dict(capacity), "claims": list(batch)}
        counts.update(route_day(day).values())
    print(dict(counts))
