"""Working days, skipping weekends and everything in the calendar."""

import csv
from datetime import timedelta
from pathlib import Path

with open(Path(__file__).parents[1] / "config/calendar.csv") as file:
    CLOSED = {row["date"]: row["kind"] for row in csv.DictReader(file)}


def add_working_days(day, count):
    while count:
        day += timedelta(days=1)
        if day.weekday() < 5 and day.isoformat() not in CLOSED:
            count -= 1
    return day
