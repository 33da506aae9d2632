from .files import table


def load(folder):
    """(serial, day) -> kWh on the register."""
    reads = {}
    for path in sorted(folder.glob("*.csv")):
        for row in table(path):
            reads[row["meter"], row["read_on"]] = int(row["kwh"])
    return reads
