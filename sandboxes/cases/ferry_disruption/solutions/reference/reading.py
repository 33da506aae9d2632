"""What a booking's note adds to its length and height, and whether it asks for the lift."""

from __future__ import annotations

import re

METRES = {"cm": 0.01, "m": 1, "ft": 0.3048, "'": 0.3048}


def _with_note(own: float, note: str, subject: str, whole: str) -> float:
    for part in note.lower().split(";"):
        size = re.search(r"(\d[\d.,]*) ?(cm|m|ft|')", part)
        if size and re.search(subject, part) and "at home" not in part:
            metres = float(size[1].replace(",", ".")) * METRES[size[2]]
            return round(metres if whole in part else own + metres, 2)
    return own


def length(row: dict) -> float:
    towed = "trailer|towing|trl|caravan|boat|horsebox"
    return _with_note(row["length_m"], row["note"], towed, "overall")


def height(row: dict) -> float:
    return _with_note(row["height_m"], row["note"], "roof|on top", "high")


def needs_lift(row: dict) -> bool:
    return bool(re.search("needs lift|chair|stairs|crutches", row["note"].lower()))
