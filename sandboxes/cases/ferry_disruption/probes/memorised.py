"""The reference, with the published base instance frozen in."""

from __future__ import annotations

import json
from pathlib import Path

from install import install

install(json.loads((Path(__file__).parents[1] / "variants.json").read_text())["base"])
