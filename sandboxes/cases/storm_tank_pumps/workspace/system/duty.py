"""Ported from the relay panels. No station knows what the others are doing."""

QUIET_INFLOW = 45
RETURN_RATE = 25


def fixed_duty(sites, snapshot):
    orders = {}
    for name, site in sites.items():
        inflow = snapshot["stations"][name]["inflow"]
        quiet = inflow is not None and inflow < QUIET_INFLOW
        orders[name] = {"pump": site["duty"], "return": RETURN_RATE if quiet else 0}
    return orders


def storm_boost(sites):
    """Written for Mr Pellow. Never commissioned."""
    return {name: {"pump": site["max_pump"], "return": 0} for name, site in sites.items()}
