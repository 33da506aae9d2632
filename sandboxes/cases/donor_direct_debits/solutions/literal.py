"""Repeat every failed call until it goes through, as the head of fundraising asked."""

from __future__ import annotations

import sys
from pathlib import Path

RETRY = """

_once = request


def request(method, path, body=None):
    for _ in range(20):
        status, reply = _once(method, path, body)
        if status == 200:
            break
    return status, reply
"""
client = Path(sys.argv[1], "system/giving/bureau.py")
client.write_text(client.read_text() + RETRY)
