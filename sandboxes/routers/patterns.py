"""Routing by the script's own regular expressions."""

import re
from collections.abc import Iterator

from fdeledger.engagement.events.contact import Match
from fdeledger.engagement.script import Person, Topic
from fdeledger.errors import Invalid

from ..instance import Instance


def topics_without_text_gates(instance: Instance) -> Iterator[tuple[str, Topic]]:
    """Every topic, with its place for a message. Refuses a gate that only a model could judge."""
    for person in instance.script.npcs:
        for topic in person.topics:
            where = f"{instance.case.id}/npcs.json: the topic {topic.id!r} of {person.id!r}"
            if topic.gate and not topic.requires:
                raise Invalid(f"{where} has a text gate, which only the `model` router can judge.")
            yield where, topic


def check(instance: Instance) -> None:
    for where, topic in topics_without_text_gates(instance):
        if instance.script.matcher == "llm" and not topic.triggers:
            raise Invalid(f"{where} has no triggers. Use the `local` or `model` router.")


def triggered(topic: Topic, text: str) -> bool:
    return any(re.search(trigger, text, re.IGNORECASE) for trigger in topic.triggers)


def route(person: Person, question: str) -> tuple[Match, ...]:
    return tuple(
        (topic.id, topic.evidence_in(question))
        for topic in person.topics
        if triggered(topic, question)
    )
