"""Routing by the script's own regular expressions."""

import re

from fdeledger.engagement.events.contact import Match
from fdeledger.engagement.script import Person
from fdeledger.errors import Invalid

from ..instance import Instance


def check(instance: Instance) -> None:
    for person in instance.script.npcs:
        for topic in person.topics:
            where = f"{instance.case.id}/npcs.json: the topic {topic.id!r} of {person.id!r}"
            if topic.gate and not topic.requires:
                raise Invalid(f"{where} has a text gate, which only the `model` router can judge.")
            if instance.script.matcher == "llm" and not topic.triggers:
                raise Invalid(f"{where} has no triggers. Use the `local` or `model` router.")


def route(person: Person, question: str) -> tuple[Match, ...]:
    return tuple(
        (topic.id, topic.evidence_in(question))
        for topic in person.topics
        if any(re.search(trigger, question, re.IGNORECASE) for trigger in topic.triggers)
    )
