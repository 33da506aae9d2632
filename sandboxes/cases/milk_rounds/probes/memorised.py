"""The reference with the published base instance's limits frozen in."""

import json
import sys
from pathlib import Path

import candidates

base = json.loads(Path(candidates.__file__).with_name("variants.json").read_text())["base"]
candidates.install(sys.argv[1], candidates.informed(base))
