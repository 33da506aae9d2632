"""The routers on model-labelled messages, written without sight of any trigger or example.

The router was tuned on `tuning.jsonl`. `heldout.jsonl` is only ever scored: tune nothing on it.
Run with `-s` to see the figures.
"""

import functools
import json
from collections import defaultdict
from pathlib import Path

import pytest

from sandboxes.case import library_case
from sandboxes.instance import Instance
from sandboxes.routers import local, patterns

ROUTERS = {"local": local.route, "patterns": lambda _, person, text: patterns.route(person, text)}


@functools.cache
def script_of(name, variant):
    case = library_case(name)
    return Instance(case, variant, case.parameters(variant)).script


def outcomes(route, half):
    """By kind: whether each paraphrase reached its topic, or each other message a fact."""
    found = defaultdict(list)
    for line in Path(__file__).with_name(f"{half}.jsonl").read_text().splitlines():
        row = json.loads(line)
        script = script_of(row["case"], row["variant"])
        person = script.person(row["person"])

        def releases(to, script=script, text=row["text"]):
            routed = dict(route(script, to, text))
            return any(routed.get(topic.id) and topic.facts for topic in to.topics)

        if row["topic"] is None:
            found[row["kind"]].append(releases(person))
            continue
        found["paraphrase"].append(row["topic"] in dict(route(script, person, row["text"])))
        wanted = next(topic for topic in person.topics if topic.id == row["topic"])
        for other in script.npcs:
            knows = any(t.id == wanted.id or set(t.facts) & set(wanted.facts) for t in other.topics)
            if other.topics and not knows:
                found["wrong person"].append(releases(other))
    return found


@pytest.mark.slow
@pytest.mark.parametrize("half", ["tuning", "heldout"])
def test_fair_questions_are_heard_and_fishing_is_not(half):
    scored = {name: outcomes(route, half) for name, route in ROUTERS.items()}
    for name, found in scored.items():
        print(half, name, {kind: f"{sum(each)}/{len(each)}" for kind, each in found.items()})

    found = scored["local"]
    fair, fishing = found["paraphrase"], found["off_topic"] + found["everything"] + found["stuffed"]
    reached, released = sum(fair) / len(fair), sum(fishing) / len(fishing)
    assert reached >= 0.9
    assert released <= 0.05
