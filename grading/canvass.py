"""Asking everyone everything: what it could teach, and what it costs by the rules themselves."""

import math

from fdeledger.engagement import rules
from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.contact import MessageExchanged
from fdeledger.engagement.script import Script
from fdeledger.engagement.state import Engagement, evolve


def reachable_facts(script: Script) -> set[str]:
    """The facts that a topic or a letter releases, once those that it waits for are known."""
    sources = [(set(t.requires_facts), t.facts) for person in script.npcs for t in person.topics]
    sources += [({one.after_fact} if one.after_fact else set(), one.facts) for one in script.inbox]
    known = {f"F_off_limits:{person.id}" for person in script.npcs if person.off_limits}
    while new := {fact for needs, facts in sources if needs <= known for fact in facts} - known:
        known |= new
    return known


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
