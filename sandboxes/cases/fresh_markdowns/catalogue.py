"""The grocer's shops and range."""

from __future__ import annotations

SHOPS = ("Abbeygate", "Millrace", "Northcote", "Quayside")
ROUNDS = {"morning": "08:00", "midday": "13:00", "evening": "18:00"}
SUPPLIERS = ("Fenwold Foods", "Harl & Daughters", "Larkrise Fresh", "Tolland Provisions")
# Category: the usual shelf price, and the products.
RANGE = {
    "bakery": (3.2, ("Sourdough loaf", "Almond croissants", "Seeded rye", "Lemon tart")),
    "produce": (3.0, ("Strawberries", "Asparagus", "Mixed salad", "Stir-fry vegetables")),
    "deli": (3.8, ("Cooked ham", "Quiche", "Fresh ravioli", "Marinated olives")),
    "meat": (5.2, ("Chicken thighs", "Beef mince", "Pork sausages", "Lamb chops")),
    "fish": (5.4, ("Salmon fillets", "Cod loin", "Fishcakes", "King prawns")),
    "ready meals": (4.6, ("Lasagne", "Chicken curry", "Cottage pie", "Mushroom risotto")),
}
