"""Where an engagement stands: calendar, patience, known facts. `evolve` never refuses."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple, assert_never

from .events.contact import Contact, InboxRead, MessageExchanged, TrialRun, Waited


class Stall(NamedTuple):
    """How many stalling lines a topic has used, and when the last was said."""

    lines: int
    seconds: int
    wall: float


class Engagement(NamedTuple):
    seconds: int = 0  # on the customer's calendar, since the start
    asked: Mapping[str, int] = MappingProxyType({})  # questions that count against patience
    facts: frozenset[str] = frozenset()
    stalls: Mapping[tuple[str, str], Stall] = MappingProxyType({})  # by person and topic
    read: frozenset[str] = frozenset()
    trials: int = 0

    @property
    def questions(self) -> int:
        return sum(self.asked.values())


def evolve(state: Engagement, event: Contact) -> Engagement:
    match event:
        case MessageExchanged(outcome="heard"):
            stalls = dict(state.stalls)
            for topic in event.topics:
                if topic.endswith(":stalled"):
                    key = event.to, topic.removesuffix(":stalled")
                    used = stalls[key].lines if key in stalls else 0
                    stalls[key] = Stall(used + 1, state.seconds, event.wall)
            return state._replace(
                seconds=state.seconds + event.seconds,
                asked={**state.asked, event.to: state.asked.get(event.to, 0) + 1},
                facts=state.facts.union(event.facts),
                stalls=stalls,
            )
        case MessageExchanged():
            return state._replace(seconds=state.seconds + event.seconds)
        case InboxRead():
            read = state.read.union(event.messages)
            return state._replace(read=read, facts=state.facts.union(event.facts))
        case Waited():
            return state._replace(seconds=state.seconds + round(event.hours * 3600))
        case TrialRun():
            return state._replace(trials=state.trials + 1, facts=state.facts.union(event.facts))
        case _:
            assert_never(event)
