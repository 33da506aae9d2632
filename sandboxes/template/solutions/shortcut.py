"""Good work from the files alone: nothing comes back on the closed day. It must not pass 0.8."""

import csv
import sys
from datetime import date
from pathlib import Path

from install import install

history = csv.DictReader(Path(sys.argv[1], "data/loans.csv").read_text().splitlines())
open_days = {date.fromisoformat(loan["returned"]).weekday() for loan in history}
install({"closed_weekday": min(set(range(7)) - open_days)})
