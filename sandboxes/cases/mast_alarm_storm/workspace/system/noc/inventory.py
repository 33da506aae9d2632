import csv
from pathlib import Path

CONFIG = Path(__file__).resolve().parents[1] / "config"


def load():
    with open(CONFIG / "inventory.csv", newline="") as file:
        sites = {row["site"]: row for row in csv.DictReader(file)}
    for site in sites.values():
        for field in ("subscribers", "drive_hours", "battery_hours"):
            site[field] = float(site[field])
    return sites
