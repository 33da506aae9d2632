import csv


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def write_bills(path, bills):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, ["account", "pence", "status"])
        writer.writeheader()
        writer.writerows(bills)
