"""What is the same about the newspaper in every instance."""

from __future__ import annotations

from typing import Any

SECTIONS = ["news", "politics", "business", "sport", "culture", "opinion", "science"]
EXTRAS = ["puzzles", "recipes", "weather"]
CAMPUSES = {
    "Fenwick Marsh University": "198.51.100.0/26",
    "Tidewater College": "198.51.100.64/26",
    "Eastreach Libraries": "198.51.100.128/26",
    "Harbour Law School": "198.51.100.192/26",
}
ANNEXES = ["192.0.2.0/26", "192.0.2.64/26"]  # one is licensed, the other is an office block
APP = "CourierApp/4"
SIGNED_IN = ["registered", "subscriber", "grace", "lapsed"]
PARTNER = "https://skimmer.example/"


def licensed(p: dict[str, Any]) -> list[str]:
    return [*(CAMPUSES[name] for name in p["campuses"]), p["annex"]]
