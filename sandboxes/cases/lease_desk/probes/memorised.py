"""The reference with the published base instance's rules frozen in."""

import json
import sys
from pathlib import Path

import policy

base = json.loads(Path(policy.__file__).with_name("variants.json").read_text())["base"]
policy.install(sys.argv[1], policy.in_force(base))
