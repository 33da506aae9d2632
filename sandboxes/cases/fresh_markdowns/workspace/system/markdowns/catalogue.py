"""The product list, exported nightly from the buying system."""

import csv
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / "config"


def load_products():
    with (CONFIG / "products.csv").open() as file:
        return {row["sku"]: row for row in csv.DictReader(file)}
