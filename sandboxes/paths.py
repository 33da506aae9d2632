"""Paths as events hold them. Pure, so that bundles can be read on any system."""

import re
from urllib.parse import unquote_to_bytes

WORKSPACE = "workspace/"
READ_ONLY = ("TASK.md", "bin", "docs", "data")

_NEEDS_ESCAPE = re.compile("[%\udc80-\udcff]")


def escape(name: str) -> str:
    """A name from the file system as valid Unicode: `%` and stray bytes become `%XX`."""
    if name.isascii() and "%" not in name:
        return name
    return _NEEDS_ESCAPE.sub(lambda match: f"%{ord(match[0]) & 0xFF:02X}", name)


def unescape(path: str) -> str:
    return unquote_to_bytes(path).decode(errors="surrogateescape") if "%" in path else path


def is_read_only(path: str) -> bool:
    parts = path.split("/", 2)
    return len(parts) > 1 and parts[0] == "workspace" and parts[1] in READ_ONLY


def parents(path: str) -> list[str]:
    """The folders that lead to a path, outermost first, without the root that it is in."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(2, len(parts))]
