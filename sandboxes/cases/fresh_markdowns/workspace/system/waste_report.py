"""Packs left at closing time by category, valued at shelf price, for the board pack."""

import csv
from collections import Counter
from pathlib import Path

from markdowns.catalogue import load_products

HISTORY = Path(__file__).resolve().parent.parent / "data" / "rounds.csv"


def main():
    products, waste = load_products(), Counter()
    with HISTORY.open() as file:
        for row in csv.DictReader(file):
            if row["round"] == "evening":
                product = products[row["sku"]]
                left = max(0, float(row["on_hand"]) - int(row["sold"]))
                waste[product["category"]] += left * float(product["price"])
    for category, pounds in waste.most_common():
        print(f"{category:12} £{pounds:9,.2f}")


if __name__ == "__main__":
    main()
