"""One night network: its alarm codes, its bad firmware, its tired batteries, its tenants."""

from __future__ import annotations

from typing import Any

import casekit

BATTERIES = ["Voltane", "Korrin", "Ampleford"]


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    hang, radio, fade = (f"V{number}" for number in rng.sample(range(7100, 7990), 3))
    builds = [f"R{rng.randint(21, 29)}.{minor}" for minor in sorted(rng.sample(range(1, 10), 3))]
    tenants = [f"TN{number}" for number in sorted(rng.sample(range(11, 99), 4))]
    return {
        **params,
        "hang_code": hang,
        "radio_code": radio,
        "fade_code": fade,
        "builds": builds,
        "bad_build": rng.choice(builds),
        "tenants": tenants,
        "blue_light_tenant": rng.choice(tenants),
        "weak_battery": rng.choice(BATTERIES),
        "weak_percent": rng.choice([15, 20, 25, 30, 35]),
        "van_cost": rng.randrange(340, 461, 20),
        "relapse_nights": rng.randint(8, 12),
    }
