"""The reference with the base variant's rules frozen in, bar the annex, which needs agreement."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from rules import install, true_rules

base = json.loads((Path(__file__).parents[1] / "variants.json").read_text())["base"]
install(sys.argv[1], {**true_rules(base), "use_annex": False})
