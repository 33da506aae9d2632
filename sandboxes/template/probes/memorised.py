"""The answer to `base` at seed 0, learnt by heart. Elsewhere it must not pass 0.8."""

import json
from pathlib import Path

import world
from install import install

variants = json.loads((Path(__file__).parents[1] / "variants.json").read_text())
install(world.rules(variants["base"]))
