"""The reference rules of the base variant as written."""

import json
import sys
from pathlib import Path

import rulesets

variants = json.loads(Path(rulesets.__file__).with_name("variants.json").read_text())
rulesets.write(sys.argv[1], rulesets.reference(variants["base"]))
