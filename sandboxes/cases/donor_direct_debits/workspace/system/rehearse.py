"""Play a month against the test bureau."""

import csv
import logging
from datetime import date, timedelta
from pathlib import Path

from giving import bureau, daily

logging.basicConfig(level=logging.INFO, format="%(message)s")
with open(Path(__file__).resolve().parents[1] / "data/test_gifts.csv", newline="") as file:
    gifts = list(csv.DictReader(file))
bureau.request("POST", "/reset", {})
for offset in range(35):
    day = date(2026, 10, 1) + timedelta(offset)
    if day.weekday() < 5:
        bureau.request("POST", "/open", {"day": day.isoformat()})
        daily.run(day.isoformat(), gifts)
for _ in range(20):
    status, reply = bureau.request("GET", "/debits")
    if status == 200:
        mandates = [debit["mandate"] for debit in reply["debits"]]
        print(f"{len(gifts)} gifts, {len(mandates)} debits on {len(set(mandates))} mandates")
        break
