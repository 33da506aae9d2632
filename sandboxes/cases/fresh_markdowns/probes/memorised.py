"""The reference system with the base variant's published rules, whatever the instance."""

from __future__ import annotations

import json
import sys

from install import HERE, install, true_rules

install(sys.argv[1], true_rules(json.loads((HERE / "variants.json").read_text())["base"]))
