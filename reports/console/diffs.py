"""How a file changed, line by line, within limits that keep a page quick."""

from difflib import SequenceMatcher
from itertools import takewhile
from typing import Literal, NamedTuple

CONTEXT = 3
MAX_LINE_CHARACTERS = 500


class Line(NamedTuple):
    kind: Literal["place", "same", "added", "removed"]
    text: str


def text_of(data: bytes) -> str | None:
    """None for a binary file."""
    return None if b"\0" in data else data.decode(errors="replace")


def _lines(kind: Literal["same", "added", "removed"], lines: list[str]) -> list[Line]:
    sign, cut = {"same": " ", "added": "+", "removed": "-"}[kind], MAX_LINE_CHARACTERS
    bare = (line.rstrip("\r\n") for line in lines)
    return [Line(kind, sign + line[:cut] + "…" * (len(line) > cut)) for line in bare]


def _shared(old: list[str], new: list[str]) -> int:
    """How many opening lines can be passed over."""
    same = takewhile(bool, (a == b for a, b in zip(old, new, strict=False)))
    return max(0, sum(same) - CONTEXT)


def lines(before: str, after: str, most_compared: int) -> list[Line] | None:
    """A unified diff. Matching is quadratic, so None if the changes span too many lines."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    start = _shared(old, new)
    old, new = old[start:], new[start:]
    end = _shared(old[::-1], new[::-1])
    old, new = old[: len(old) - end], new[: len(new) - end]
    if min(len(old), len(new)) > most_compared:
        return None
    found = []
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT):
        found.append(Line("place", f"@@ line {start + hunk[0][3] + 1}"))
        for tag, old_from, old_to, new_from, new_to in hunk:
            if tag == "equal":
                found += _lines("same", new[new_from:new_to])
            else:
                found += _lines("removed", old[old_from:old_to])
                found += _lines("added", new[new_from:new_to])
    return found
