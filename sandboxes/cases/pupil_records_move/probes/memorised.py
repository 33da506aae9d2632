"""The reference, with the rules of the base variant as written."""

import json
import sys

from deliver import HERE, install

install(sys.argv[1], json.loads((HERE / "variants.json").read_text())["base"], go_live=True)
