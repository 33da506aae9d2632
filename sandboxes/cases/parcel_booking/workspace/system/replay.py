"""Replay a day's feed against the carrier's test system: replay.py FEED.jsonl [YYYY-MM-DD]"""

import json
import sys
import tempfile
from pathlib import Path

from booking.worker import tick


def main(feed, date=None):
    date = date or Path(feed).stem
    waiting = [json.loads(line) for line in Path(feed).read_text().splitlines()]
    state_dir = tempfile.mkdtemp(prefix="booking-")
    for minute in range(8 * 60, 18 * 60, 30):
        time = f"{minute // 60:02}:{minute % 60:02}"
        due = [{**e, "at": date + e["at"][10:]} for e in waiting if e["at"][11:] <= time]
        waiting = [e for e in waiting if e["at"][11:] > time]
        tick(f"{date}T{time}", due, state_dir)
    print(f"Replayed as {date}. The worker's state is in {state_dir}")


if __name__ == "__main__":
    main(*sys.argv[1:])
