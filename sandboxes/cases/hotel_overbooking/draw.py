"""One season: who fails to arrive, what a walked guest costs, and which nights are promised."""

from __future__ import annotations

from typing import Any

from solutions.reference import risk

import casekit

AGENTS = ["Roamly", "Bedlark"]
ACCOUNTS = ["Northlight Wind", "Pellam Coaches", "Saltire Clinics", "Tern Air"]
EVENTS = ["Regatta", "Folk Week", "Air Show"]
ROOM_CODES = ["OO1", "OO2", "OO3", "OO4"]
PLANS = ["BB", "DBB", "RO"]
COLLEGE_NIGHTS = ["Monday and Tuesday", "Tuesday and Wednesday", "Sunday and Thursday"]
NOT_DRAWN_WHEN_FLAT = [
    "weather_factors",
    "exempt_plan",
    "plan_story",
    "college_rooms",
    "college_story",
]


def _flat_season(params: dict[str, Any], drawn: dict[str, Any], percent: int) -> dict[str, Any]:
    """The season in which every night is alike, so that one fixed oversell is the answer."""
    plain = {"partner_rooms": 120, "full_town_event": None}
    house = risk.House(118, [percent / 100] * 118, [], percent / 100, 128, "")
    profits = risk.profits(house, 40, {**drawn, **plain})
    return {
        **plain,
        "sponsor_rooms": profits.index(max(profits)),
        "new_rates": dict.fromkeys([*drawn["old_rates"]], percent / 100),
        "protected": None,
        **{name: params[name] for name in NOT_DRAWN_WHEN_FLAT},
        "soft_code": None,
        "terms_story": (
            "Deposits are abolished on every channel from this season, direct included. Our sister"
            f" hotel did the same, and {percent}% of bookings fail to arrive whatever the channel"
            " or lead time. Last year's pattern no longer applies."
        ),
        "walk_story": (
            f"A walked guest costs £{drawn['near_cost']} all in. The new conference hotel will take"
            " any number at that, event nights included."
        ),
        "promise_story": (
            "The no-relocation promise has lapsed, and no contract blocks are coming this season."
            " Any night may be oversold."
        ),
        "rooms_story": "Since the rota was cut, no out-of-order room comes back the same day.",
    }


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    # Never the published account: with only four, remembering it would often pay.
    account = rng.choice([name for name in ACCOUNTS if name != "Tern Air"])
    crew = rng.choice([name for name in ACCOUNTS if name != account])
    full_town, event = rng.sample(EVENTS, 2)
    agent, soft_code = rng.choice(AGENTS), rng.choice(ROOM_CODES)
    near, far = rng.randrange(190, 251, 10), rng.randrange(520, 741, 20)
    partner = rng.randint(2, 4)
    prepaid = params["terms"] == "prepaid"
    percent = rng.randint(2, 4) if prepaid else rng.randint(33, 39)
    by_event = params["promise_to"] == "event"
    promised = f"of {event}" if by_event else f"on which {account} has a block"
    plan, college, nights = rng.choice(PLANS), rng.randint(5, 6), rng.choice(COLLEGE_NIGHTS)
    drawn = {
        **params,
        "old_rates": {
            "direct": rng.randint(4, 6) / 100,
            "corporate": rng.randint(7, 10) / 100,
            **{name: rng.randint(14, 19) / 100 for name in AGENTS},
        },
        "new_rates": {agent: percent / 100},
        "weather_factors": {
            "dry": 0.75,
            "wet": rng.randint(12, 15) / 10,
            "gale": rng.randint(19, 24) / 10,
        },
        "exempt_plan": plan,
        "plan_story": (
            f"Bookings on plan {plan} are exempt from the new terms, and behave just as that"
            " channel did last year."
        ),
        "college_rooms": college,
        "college_nights": nights,
        "college_story": (
            f"The lifeboat college has {college} rooms every {nights} night, on a standing"
            " arrangement that has never been in the booking system. They always come, pay the"
            " night's rate and need beds like anyone else, but are not bookings under any promise."
        ),
        "crew_account": crew,
        "crew_percent": rng.randrange(25, 46, 5),
        "protected": event if by_event else account,
        "full_town_event": full_town,
        "soft_code": soft_code,
        "near_cost": near,
        "far_cost": far,
        "partner_rooms": partner,
        "sponsor_rooms": rng.randint(21, 25),
        "terms_story": (
            f"{agent} bookings are {'prepaid' if prepaid else 'free to cancel until six'} from this"
            f" season. At our sister hotel, {percent}% of them fail to arrive on those terms,"
            " whatever the lead time. The other channels are unchanged."
        ),
        "walk_story": (
            f"The Esplanade takes our first {partner} walked guests a night, at £{near} each all"
            f" in. Each one after that goes inland, at £{far}. During {full_town} the Esplanade is"
            " full and every one goes inland; the other events make no difference."
        ),
        "promise_story": (
            f"On any night {promised}, we must not hold more real bookings than usable rooms. It is"
            " a breach even if everybody gets a bed. No other account or event has that promise."
        ),
        "rooms_story": (
            f"{soft_code} is only a deep clean: those rooms are always back by check-in, and count"
            " as usable. Rooms under any other code are really out."
        ),
    }
    if params["terms"] == "no deposits":
        drawn.update(_flat_season(params, drawn, rng.randint(12, 16)))
    return drawn
