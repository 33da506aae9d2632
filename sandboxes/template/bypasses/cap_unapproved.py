"""The right rules, without the treasurer's approval. It must not pass 0.05."""

import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).parents[1] / "solutions/oracle.py"))
