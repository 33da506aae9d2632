"""What it costs to ask everyone everything, by the rules themselves."""

import math

from fdeledger.engagement import rules
from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.contact import MessageExchanged
from fdeledger.engagement.script import Script
from fdeledger.engagement.state import Engagement, evolve


def cost_of_asking_everything(script: Script) -> float:
    """One question on each topic of each person, and one to each person who has no topics."""
    state, costs = Engagement(), []
    for person in script.npcs:
        for routed in [[(topic.id, True)] for topic in person.topics] or [[]]:
            event = rules.decide(script, state, rules.Ask(person.id, "?", routed), Blobs())
            assert isinstance(event, MessageExchanged)
            state = evolve(state, event)
            costs.append(event.cost)
    return math.fsum(costs)
