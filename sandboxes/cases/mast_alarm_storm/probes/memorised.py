"""The reference, with the base variant's answers whatever the instance."""

from __future__ import annotations

import json
from pathlib import Path

from install import install

install(json.loads((Path(__file__).parents[1] / "variants.json").read_bytes())["base"])
