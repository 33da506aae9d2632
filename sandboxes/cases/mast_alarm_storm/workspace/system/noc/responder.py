from . import oss


def handle(storm):
    # Whatever shouted first is probably what broke.
    _, site = min((a["at"], a["site"]) for a in storm["alarms"] if a["state"] == "raised")
    booked = oss.post("/vans", {"storm": storm["id"], "site": site, "kit": "repair"})
    return {"van": site, "booked": bool(booked)}
