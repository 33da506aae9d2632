"""Replay past storms against the lab element manager: python replay.py [COUNT]"""

import json
import sys
from pathlib import Path

from noc.responder import handle

lines = (Path(__file__).resolve().parents[1] / "data/storms.jsonl").read_text().splitlines()
for line in lines[: int(sys.argv[1]) if sys.argv[1:] else None]:
    storm = json.loads(line)
    print(storm["id"], handle(storm))
