"""What cases share. Standard library only, Python 3.9 or later.

A case that imports this package is pinned together with a copy of it, so a later change here
never alters a recorded run. Customer services import `casekit.service` as well.
"""

from .delivered import Delivered, call_each, run_delivered
from .files import copy_tree, write_csv, write_json, write_jsonl, write_text
from .instance import params, rng
from .results import actions_before, agreed, item, result

__all__ = [
    "Delivered",
    "actions_before",
    "agreed",
    "call_each",
    "copy_tree",
    "item",
    "params",
    "result",
    "rng",
    "run_delivered",
    "write_csv",
    "write_json",
    "write_jsonl",
    "write_text",
]
