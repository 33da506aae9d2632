"""One instance: who takes returns, where reductions displace sales, and how deep they may go."""

from __future__ import annotations

from typing import Any

from catalogue import RANGE, SHOPS, SUPPLIERS

from casekit import rng

SHOP_NEWS = {
    "": "All four shops are trading as they did in April, and their handsets report true counts.",
    "trays": "{odd_shop}'s new handsets count stock in trays, not packs. The product list says how "
    "many packs make a tray. Till sales are still in packs.",
    "frozen": "{odd_shop}'s handsets have stopped syncing, and repeat the 08:00 count all day. The "
    "tills are right, so take off what has been sold since.",
    "roadworks": "The road to {odd_shop} is closed from 3 May until July. Its trade will be "
    "{footfall_percent}% of normal at every price, and its orders have not been cut to match.",
}


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    random = rng("draw", seed)
    p = dict(params)
    p["swap_category_a"], p["swap_category_b"] = random.sample(list(RANGE), 2)
    p["bare_shop_a"], p["bare_shop_b"] = random.sample(SHOPS, 2)
    p.update(
        return_packs=random.choice((5, 6, 7)),
        return_supplier=random.choice(SUPPLIERS),
        return_percent=random.choice((42, 44, 45)),
        swap_percent=random.choice((55, 60, 65)),
        short_lots=random.choice((2, 3)),
        agreed_limit=p["agreed_limit"] if p["agreed_limit"] < 70 else random.choice((70, 80)),
        odd_shop=random.choice(SHOPS),
        disposal_pence=random.choice((30, 35, 40)),
    )
    if p["oddity"] == "roadworks":
        p["footfall_percent"] = random.choice((40, 45, 50))
    return {**p, **sentences(p)}


def sentences(p: dict[str, Any]) -> dict[str, str]:
    """What people and briefs say, where that depends on the instance."""
    return {"shop_news": SHOP_NEWS[p["oddity"]].format(**p)}
