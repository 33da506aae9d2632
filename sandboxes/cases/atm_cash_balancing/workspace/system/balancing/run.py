"""The balancing job: cash counted, against cash loaded less the switch's debits."""

import json
import sys

from . import feeds, postings


def balance(batch):
    counted, movements = feeds.counted(batch), feeds.movements(batch)
    limit = postings.tolerance()
    outcomes = {}
    for cycle in feeds.table(batch, "cycles.csv"):
        debited = sum(
            amount
            for at, amount in movements.get(cycle["terminal"], [])
            if cycle["loaded_at"] <= at < cycle["collected_at"]
        )
        count = counted.get(cycle["cycle"])
        difference = None if count is None else count - (int(cycle["loaded"]) - debited)
        outcomes[cycle["cycle"]] = postings.settle(difference, limit)
    return outcomes


if __name__ == "__main__":
    print(json.dumps(balance(sys.argv[1]), indent=1))
