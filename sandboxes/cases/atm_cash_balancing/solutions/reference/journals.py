"""Reading the machines' journals into one list of events, whatever their make or firmware."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple


class Event(NamedTuple):
    at: datetime
    kind: str  # LOAD, DOOR or CASH
    detail: str = ""  # which door and key, or how the withdrawal ended
    seq: int = -1
    picked: int = 0


def _norvend(entry: str, c1: int, c2: int) -> Event:
    words = entry.split()
    at = datetime.strptime(" ".join(words[:2]), "%d/%m/%y %H:%M:%S")
    if words[2] == "SUPERVISOR":
        return Event(at, "LOAD")
    if words[2] != "TXN":
        return Event(at, "DOOR", f"{words[2]} {words[4][4:]}")
    notes = dict(word.split("=") for word in words if "=" in word)
    picked = int(notes.get("C1", 0)) * c1 + int(notes.get("C2", 0)) * c2
    return Event(at, "CASH", words[-1], int(words[3]), picked)


def _castell(entry: str, c1: int, c2: int) -> Event:
    stamp, kind, *rest = entry.split("|")
    at = datetime.fromisoformat(stamp)
    if kind != "WD":
        return Event(at, kind, " ".join(rest))
    seq, _, notes, end = rest
    first, second = map(int, notes.split(","))
    end = {"OK": "TAKEN", "RT": "RETRACTED", "NO": "DECLINED"}.get(end, end)
    return Event(at, "CASH", end, int(seq), first * c1 + second * c2)


def _castell_5(entry: str) -> Event:
    row = json.loads(entry)
    at = datetime.fromisoformat(row["t"])
    if row["ev"] == "replenish":
        return Event(at, "LOAD")
    if row["ev"] == "door":
        return Event(at, "DOOR", f"{row['door']} {row['key']}".upper())
    return Event(at, "CASH", row["result"].upper(), int(row["seq"], 16), row["pickedMinor"] // 100)


def _events(text: str, c1: int, c2: int) -> Iterator[Event]:
    for entry in text.replace("\n  ", " ").splitlines():
        if entry.startswith("{"):
            yield _castell_5(entry)
        elif "|" in entry:
            yield _castell(entry, c1, c2)
        elif not entry.startswith("#"):
            yield _norvend(entry, c1, c2)


def read(text: str, c1: int, c2: int) -> list[Event]:
    """Events in time order, without the copies that a resumed upload leaves."""
    return sorted(set(_events(text, c1, c2)))
