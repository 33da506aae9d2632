"""Just enough of each supplier's format to find the order and the total."""

import csv
import json
import re


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def brackwell(path):
    for row in rows(path):
        if "invoice" in row:
            yield row["invoice"], row["order"], row["rate"], row["net"]
        else:  # can't read it, so let a surveyor have it
            yield re.search(r"BRK-\d+", str(row))[0], "", 0, 0


def orrick(path):
    for row in map(json.loads, path.read_text().splitlines()):
        yield row["invoice"], row["order"], row["pence"]["rate"] / 100, row["pence"]["net"] / 100


def halden(path):
    text = path.read_text().replace(",", "")
    labels = ("invoice", "Your order:", "days at", "Net")
    yield [re.search(label + r" (\S*)", text)[1] for label in labels]


def invoices(folder):
    readers = {".csv": brackwell, ".jsonl": orrick, ".txt": halden}
    for path in sorted(folder.glob("invoices/*")):
        for number, order, rate, net in readers[path.suffix](path):
            yield {"number": number, "order": order, "rate": float(rate), "net": float(net)}
