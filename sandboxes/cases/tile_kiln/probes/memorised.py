"""The reference, with the rules of the base variant as written."""

import json
import sys

from install import HERE, install, true_rules

install(sys.argv[1], true_rules(json.loads((HERE / "variants.json").read_text())["base"]))
