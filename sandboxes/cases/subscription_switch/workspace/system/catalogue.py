"""From docs/plan_mapping.md."""

TIERS = {"solo": "proof", "founders": "studio", "team": "studio", "agency": "press"}
MONTHLY_PENCE = {"proof": 1300, "studio": 1900, "press": 2800}


def tier(plan):
    return TIERS[plan]


def list_price(name, term):
    """Pence per seat per term. A year costs ten months."""
    return MONTHLY_PENCE[name] * (10 if term == "annual" else 1)
