import json
import sys
from pathlib import Path

from revenue.house import empty_rooms
from revenue.limits import late_sales

night = json.loads(Path(sys.argv[1]).read_text())
print(f"{night['date']}: {empty_rooms(night)} empty, accept {late_sales(night)}")
