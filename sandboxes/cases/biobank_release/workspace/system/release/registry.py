import csv
from pathlib import Path


def table(folder, name):
    with open(Path(folder, "registry", name + ".csv"), newline="") as file:
        return list(csv.DictReader(file))


def releasable(folder):
    """Anyone complicated is left out until somebody has time to ask governance."""
    clear, doubtful = set(), set()
    for row in table(folder, "consents"):
        plain_yes = row["form"] == "F3" and row["external_use"] == "Y"
        (clear if plain_yes else doubtful).add(row["participant_id"])
    for row in table(folder, "withdrawals"):
        doubtful.add(row["participant_id"])
    for row in table(folder, "merges"):
        doubtful.update(row.values())
    return clear - doubtful
