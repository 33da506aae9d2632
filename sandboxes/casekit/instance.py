"""The parameters and random numbers of one instance of a task."""

from __future__ import annotations

import hashlib
import json
import os
import random
from typing import Any


def params() -> dict[str, Any]:
    """The variant's parameters after `draw.py`, with `seed` among them."""
    values: dict[str, Any] = json.loads(os.environ["FDEGYM_VARIANT_PARAMS"])
    return values


def rng(purpose: str, seed: str | None = None) -> random.Random:
    """A generator for one purpose. Seeing its output tells nothing of another purpose's.

    `draw.py` passes its `seed`; all other case code takes the instance's.
    """
    seed = params().get("seed", "0") if seed is None else seed
    digest = hashlib.sha256(f"{seed}\0{purpose}".encode()).digest()
    return random.Random(int.from_bytes(digest, "big"))
