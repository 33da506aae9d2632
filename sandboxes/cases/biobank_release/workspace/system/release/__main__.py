import csv
import sys

from .job import build

writer = csv.DictWriter(sys.stdout, ["participant_id", "glucose", "creatinine", "crp"])
writer.writeheader()
writer.writerows(build(sys.argv[1]))
