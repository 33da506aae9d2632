import json
from pathlib import Path

SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_text())


class Deck:
    """What is left to sell on one sailing."""

    def __init__(self, sailing):
        self.id = sailing["id"]
        self.headroom = sailing["headroom_m"]
        self.metres = sailing["lane_m"] * (1 + SETTINGS["overbook"])
        self.metres -= sailing["sold_m"] + sailing["held_m"]
        self.seats = sailing["free_seats"]
        for booking in sailing["rebooked"]:
            self.add(booking)

    def fits(self, booking):
        return (
            booking["length_m"] <= self.metres
            and booking["people"] <= self.seats
            and booking["height_m"] <= self.headroom
        )

    def add(self, booking):
        self.metres -= booking["length_m"]
        self.seats -= booking["people"]
