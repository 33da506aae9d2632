"""The facts that a run turned on: whether each was learnt, who held it, and what it cost."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from fdeledger.engagement.events.contact import MessageExchanged
from fdeledger.engagement.run import Run
from fdeledger.engagement.script import Script

from ..rows import Loss

Standing = Literal["Never asked", "Asked, but not obtained", "Obtained", "In the brief"]


class Holder(NamedTuple):
    who: str
    about: str
    words: str


class Fact(NamedTuple):
    name: str
    standing: Standing
    missed: bool
    lost: float  # uplift
    holders: list[Holder]


def _holders(script: Script, fact: str) -> Iterator[Holder]:
    for person in script.npcs:
        for topic in person.topics:
            if fact in topic.facts:
                yield Holder(f"{person.name}, {person.role}", topic.about, topic.answer)
    for letter in script.inbox:
        if fact in letter.facts:
            yield Holder(f"{letter.sender}, in a message to your inbox", "", letter.text)


def facts(run: Run, script: Script, losses: Sequence[Loss]) -> list[Fact]:
    """The key facts, and any other that cost uplift. The missed come first, dearest first."""
    messages = (one.event for one in run.contacts if isinstance(one.event, MessageExchanged))
    asked = {fact for message in messages for fact in message.withheld}
    found = []
    for fact in dict.fromkeys([*run.started.task.key_facts, *(one.fact for one in losses)]):
        if fact is None:
            continue
        standing: Standing
        if fact in run.engagement.facts:
            standing, missed = "Obtained", False
        elif run.started.level == "L0":
            standing, missed = "In the brief", False
        else:
            standing, missed = "Asked, but not obtained" if fact in asked else "Never asked", True
        holders = list(_holders(script, fact))
        described = (holder.about for holder in holders if holder.about)
        name = next(described, fact.removeprefix("F_").replace("_", " "))
        lost = math.fsum(loss.uplift for loss in losses if loss.fact == fact)
        found.append(Fact(name, standing, missed, lost, holders))
    return sorted(found, key=lambda one: (not one.missed, -one.lost))
