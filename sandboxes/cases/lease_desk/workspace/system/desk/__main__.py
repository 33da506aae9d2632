import sys
from pathlib import Path

from .service import answer

copy = Path(__file__).resolve().parents[2] / "data" / "estate.db"
request = {"staff_id": int(sys.argv[1]), "text": sys.argv[2], "asked_on": "2027-04-30"}
print(answer({**request, "database": str(copy)}))
