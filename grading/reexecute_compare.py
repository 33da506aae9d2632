"""Comparing a record with its repeat, and telling a forgery from a case that varies."""

from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]


class Difference(Exception):
    """`steady` is false if the repeats disagree with each other, and so prove nothing."""

    def __init__(self, field: str, detail: str, steady: bool = True) -> None:
        self.field, self.detail, self.steady = field, detail, steady


def _first(one: object, other: object, path: str = "") -> tuple[str, str, str] | None:
    """The first field in which two values differ, with what each holds there."""
    if one == other:
        return None
    if isinstance(one, dict) and isinstance(other, dict):
        for name in one | other:
            if found := _first(one.get(name), other.get(name), f"{path}.{name}"):
                return found
    if isinstance(one, tuple) and isinstance(other, tuple) and len(one) == len(other):
        for place, pair in enumerate(zip(one, other, strict=True)):
            if found := _first(*pair, f"{path}[{place}]"):
                return found
    return path.removeprefix("."), f"{one!r:.200}", f"{other!r:.200}"


def compare(recorded: Fields, repeated: Fields) -> None:
    if found := _first(recorded, repeated):
        raise Difference(found[0], f"The record has {found[1]}, but repeating gives {found[2]}.")


def settle(recorded: Fields, repeat: Callable[[], Fields], incidental: str = "") -> None:
    """Compare with a repeat of case code. On a mismatch, repeat once more.

    The `incidental` field may hold timings. Its varying does not excuse a difference elsewhere.
    """
    first = repeat()
    if first == recorded:
        return
    second, blank = repeat(), {incidental: None}
    if first | blank == second | blank:
        compare(recorded | blank, first | blank)
    if found := _first(first, second):
        detail = f"Two repeats differ from each other: {found[1]} and {found[2]}."
        raise Difference(found[0], detail, steady=False)
    compare(recorded, first)
