"""The mechanisms that the conformance plays do not reach."""

import pytest

from fdeledger.engagement import calendar
from fdeledger.engagement.base import Blobs
from fdeledger.engagement.rules import Ask, Wait, decide
from fdeledger.engagement.script import Script
from fdeledger.engagement.state import Engagement, evolve
from fdeledger.errors import Conflict, Invalid

CLOCK = {"start": "2026-10-05T09:00"}


def script(topic=None, person=None, **top):
    topics = [{"id": "t", "answer": "Yes.", "facts": ["F"], **(topic or {})}]
    npcs = [{"id": "p", "name": "P", "role": "r", "topics": topics, **(person or {})}]
    return Script.model_validate({"npcs": npcs, **top})


def topics_heard(script, walls):
    state, heard = Engagement(), []
    for wall in walls:
        event = decide(script, state, Ask("p", "?", [("t", True)], wall), Blobs())
        state = evolve(state, event)
        heard += event.topics
    return heard


def test_a_stall_in_real_time_is_decided_by_the_recorded_times():
    slow = script({"stall": ["Later."], "stall_seconds": 60})

    assert topics_heard(slow, [1000, 1059, 1060]) == ["t:stalled", "t:too_soon", "t"]


def test_without_a_clock_timers_hold_nothing_back_and_nobody_leaves():
    timed = {"stall": ["Later."], "available_after_hours": 5, "available_at": "2099-01-01T00:00"}

    assert topics_heard(script(timed, {"gone_after_hours": 0}), [0, 0]) == ["t:stalled", "t"]


def test_facts_that_were_asked_for_and_held_back_are_named():
    event = decide(script(), Engagement(), Ask("p", "?", [("t", False)]), Blobs())

    assert (event.topics, event.facts, event.withheld) == (("t:gated",), (), ("F",))


def test_waiting_needs_a_clock_and_a_number():
    with pytest.raises(Conflict, match="no calendar"):
        decide(script(), Engagement(), Wait(1), Blobs())
    with pytest.raises(Invalid, match="number"):
        decide(script(clock=CLOCK), Engagement(), Wait(float("nan")), Blobs())


@pytest.mark.parametrize("text", ["", "  ", "x" * 8001, "\udc00"])
def test_a_question_that_cannot_be_stored_or_heard_is_refused(text):
    with pytest.raises(Invalid):
        decide(script(), Engagement(), Ask("p", text), Blobs())


@pytest.mark.parametrize(
    ("lang", "label"), [(None, "Mon 05 Oct 09:00"), ("zh", "10月5日 周一 09:00")]
)
def test_the_time_is_written_as_the_customer_writes_it(lang, label):
    assert calendar.label(script(clock={**CLOCK, "lang": lang}), Engagement()) == label
