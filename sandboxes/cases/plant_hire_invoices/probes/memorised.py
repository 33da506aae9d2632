"""The reference with the published base instance's terms frozen in."""

import json
import sys
from pathlib import Path

import terms

base = json.loads(Path(terms.__file__).with_name("variants.json").read_text())["base"]
terms.install(sys.argv[1], terms.agreed_terms(base))
