"""Called by the kiln panel whenever the kiln is free."""

import json
import sys

from . import firing, loading


def plan(state):
    cars = loading.choose(state["hall"])
    return {
        "cars": [car["id"] for car in cars],
        "programme": firing.programme(),
        "setpoint": firing.setpoint(cars),
        "hot_draw": False,
    }


if __name__ == "__main__":
    print(json.dumps(plan(json.load(sys.stdin))))
