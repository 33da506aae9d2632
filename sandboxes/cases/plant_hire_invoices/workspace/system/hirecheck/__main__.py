import csv
import sys
from pathlib import Path

from .match import certify

rows = certify(Path(sys.argv[1]))
with open(sys.argv[2], "w", newline="") as out:
    csv.writer(out).writerows([("invoice", "decision", "amount", "account"), *rows])
