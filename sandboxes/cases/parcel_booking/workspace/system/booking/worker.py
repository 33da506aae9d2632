"""The scheduler's entry point."""

from pathlib import Path

from .carrier import connect
from .sender import book_events


def tick(now, events, state_dir):
    failed = book_events(connect(now), events)
    # The day's failures are keyed in by hand the next morning.
    with Path(state_dir, "failed.txt").open("a") as file:
        file.writelines(f"{now} {reference}\n" for reference in failed)
