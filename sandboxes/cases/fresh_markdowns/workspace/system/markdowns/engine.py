"""The entry point that the shops' handsets call."""

from .catalogue import load_products
from .ladder import stickers


def price_round(visit):
    products = load_products()
    # The printer jams on a product that it has no description for.
    known = [lot for lot in visit["lots"] if lot["sku"] in products]
    return stickers({**visit, "lots": known})
