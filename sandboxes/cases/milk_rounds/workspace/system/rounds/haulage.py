"""Jean's check on the haulier's bill."""

import math

RATES = {"rigid": (45, 1.45), "artic": (60, 1.75)}
PER_CALL = 14
ROAD_FACTOR = 1.3


def charge(load, farms):
    path = [(0, 0), *((farms[f]["x"], farms[f]["y"]) for f in load["farms"]), (0, 0)]
    km = ROAD_FACTOR * sum(map(math.dist, path, path[1:]))
    per_load, per_km = RATES[load["tanker"]]
    return per_load + per_km * km + PER_CALL * len(load["farms"])
