import json
from pathlib import Path

from .haulage import charge
from .planner import plan

samples = Path(__file__).resolve().parents[2] / "data" / "morning_sheets.jsonl"
sheet = json.loads(samples.read_text().splitlines()[-1])
farms = {farm["id"]: farm for farm in sheet["farms"]}
for load in plan(sheet):
    print(f"{load['tanker']:6} £{charge(load, farms):7.2f} ", " ".join(load["farms"]))
