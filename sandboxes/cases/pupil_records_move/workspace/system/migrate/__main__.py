import argparse
from pathlib import Path

from . import api, extract
from .load import load

parser = argparse.ArgumentParser(prog="migrate")
parser.add_argument("export", type=Path)
parser.add_argument("--cut-over", action="store_true")
args = parser.parse_args()

settings = api.config("settings")
rejected = load(args.export, api.post, settings)
print(f"{len(rejected)} rejected")
if args.cut_over and settings["go_live"]:
    for school in extract.schools(args.export):
        print(school, api.post(f"/schools/{school}/go-live", {}))
