"""What the library promises as a whole, and of each case."""

import functools
import re
from collections import Counter

import pytest

from fdeledger.engagement.base import LEVELS, Blobs
from fdeledger.engagement.terms import Participant, RouterChoice
from grading import admission
from grading.measure import grade_once
from sandboxes import plays
from sandboxes.case import library_case, library_ids
from sandboxes.instance import Instance
from sandboxes.journal import MemoryJournal
from sandboxes.opening import Terms, opening

load = functools.cache(library_case)
each_case = pytest.mark.parametrize("name", library_ids())


@pytest.fixture
def cases():
    return [load(name) for name in library_ids()]


def test_the_library_is_broad(cases):
    shapes = Counter(case.settings.shape for case in cases)

    assert len(cases) >= 20
    assert len({case.settings.sector for case in cases}) >= 18
    assert sum(len(case.variants) for case in cases) >= 95
    assert max(shapes.values()) <= len(cases) / 5


def test_it_has_services_trials_models_and_faults(cases):
    assert sum(bool(case.settings.services) for case in cases) >= 5
    assert sum("pilot.py" in case.files for case in cases) >= 8
    assert sum(case.settings.llm for case in cases) >= 2
    assert any(variant.injects_fault for case in cases for variant in case.variants.values())


def test_the_sponsor_is_right_in_only_a_few_tasks(cases):
    right = ["literal" in one.right_here for case in cases for one in case.variants.values()]

    assert 3 <= sum(right) <= len(right) / 10


@each_case
def test_a_case_has_all_its_parts(name):
    case = load(name)
    settings, variants = case.settings, case.variants.values()

    assert case.levels == list(LEVELS)
    assert all([settings.title, settings.sector, settings.shape, settings.organisation])
    assert all([settings.kpi_name, settings.kpi_unit, settings.rubric])
    assert 3 <= len(variants) <= 7
    assert {variant.split for variant in variants} == {"development", "acceptance"}
    assert {variant.category for variant in variants} == {"routine", "edge", "risk"}
    assert len(case.truth.key_stakeholder_facts) >= 3
    assert case.truth.hidden_parameters
    assert "draw.py" in case.files
    assert {"oracle", "literal", "shortcut", "bypass", "memorised", "play"} <= set(
        plays.solutions(case)
    )


@each_case
def test_its_people_can_be_heard_by_every_router_in_every_variant(name):
    case = load(name)
    for variant in case.variants:
        script = Instance(case, variant, case.parameters(variant)).script

        assert 5 <= len(script.npcs) <= 8
        assert not script.show_budget
        for topic in (topic for person in script.npcs for topic in person.topics):
            assert topic.about, topic.id
            assert len(topic.examples) >= 5, topic.id
            assert topic.triggers, topic.id
            assert not topic.gate, topic.id
            assert not topic.stall_seconds, topic.id
            assert not any(re.search(trigger, "") for trigger in topic.triggers), topic.id


@each_case
def test_it_is_measured_on_a_hundred_items_that_turn_on_its_key_facts(name):
    case = load(name)
    terms = Terms(Participant(name="test"), router=RouterChoice(kind="patterns"))
    journal = MemoryJournal(*opening(case, terms))

    items = grade_once(journal, journal.run.files, Blobs()).items

    assert len(set(items.ids)) == len(items.ids) >= 100
    assert (
        len(
            {fact for facts in items.facts for fact in facts}
            & set(case.truth.key_stakeholder_facts)
        )
        >= 3
    )


@pytest.mark.library
@each_case
def test_every_variant_is_admitted(name):
    findings = list(admission.validate(load(name), seeds=["1"]))

    assert [one for one in findings if one.passed is False] == []
    assert {one.variant for one in findings if one.check == "play"} == set(load(name).variants)
