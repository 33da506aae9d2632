"""Routing by the script's own regular expressions."""

import functools
import time
from collections.abc import Iterator

import regex

from fdeledger.engagement.events.contact import Match
from fdeledger.engagement.script import Person, Topic
from fdeledger.errors import Invalid

from ..instance import Instance
from ..world import CaseFailed

MATCHING_SECONDS = 2.0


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


@functools.lru_cache(2048)
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.IGNORECASE, cache_pattern=False)


class Matcher:
    """Tries a case's patterns on one message, within one allowance of processor time.

    They run outside any sandbox and may be a stranger's, and `re` cannot be interrupted.
    """

    def __init__(self) -> None:
        self._seconds_left = MATCHING_SECONDS

    def triggered(self, topic: Topic, text: str) -> bool:
        return any(self._finds(topic, pattern, text) for pattern in topic.triggers)

    def evidence(self, topic: Topic, text: str) -> bool:
        """Whether the text passes `requires`. With none to pass, it does."""
        return not topic.requires or any(self._finds(topic, one, text) for one in topic.requires)

    def _finds(self, topic: Topic, pattern: str, text: str) -> bool:
        began = time.thread_time()
        try:
            if self._seconds_left <= 0:
                raise TimeoutError
            return bool(_compiled(pattern).search(text, timeout=self._seconds_left))
        except (TimeoutError, MemoryError):
            cause = f"ran past the {MATCHING_SECONDS:g} s allowed for one message. Simplify it"
        except (regex.error, RecursionError) as error:
            cause = f"cannot be used: {error}"
        finally:
            self._seconds_left -= time.thread_time() - began
        raise CaseFailed(f"npcs.json: the pattern {pattern[:200]!r} of {topic.id!r} {cause}.")


def route(person: Person, question: str) -> tuple[Match, ...]:
    matcher = Matcher()
    return tuple(
        (topic.id, matcher.evidence(topic, question))
        for topic in person.topics
        if matcher.triggered(topic, question)
    )
