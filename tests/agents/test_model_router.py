import json

import pytest

from fdeledger.engagement.terms import RouterChoice
from fdeledger.errors import Conflict, HarnessFault
from ingest.runs import contacts
from ingest.runs.session import holding
from sandboxes.gateway.line import Allowance
from tests import support
from tests.mock_model import MockModel, fail, say

TOPICS = [
    {"id": "spare", "about": "Spoilt loaves", "answer": "Three.", "facts": ["F_spare"]},
    {"id": "night", "about": "Night bakes", "answer": "You may.", "gate": "Gives a reason"},
    {"id": "oven", "about": "A new oven", "answer": "Buy it.", "gate": ["A price", "A date"]},
]
YES, NO = say('{"yes": true}'), say('{"yes": false}')


def picks(**topics):
    picked = [{"id": name, "conditions_met": met} for name, met in topics.items()]
    return say(f"```json\n{json.dumps({'topics': picked})}\n```")


@pytest.fixture
def asking(caller, amend):
    def start(model):
        ben = {"id": "ben", "name": "Ben", "role": "Baker", "cost": 0.01, "topics": TOPICS}
        folder = amend("npcs.json", matcher="llm", npcs=[ben])
        router = RouterChoice(kind="model", endpoint=model.endpoint())
        return holding(caller, support.start(caller, folder, router=router))

    return start


@pytest.mark.parametrize(
    ("replies", "routed"),
    [
        ([picks(spare=None, invented=True, night=True)], (("spare", True), ("night", True))),
        ([picks(), YES, NO, NO], (("spare", True),)),
        ([picks(), NO, NO, NO], ()),
        ([picks(night=False), NO, YES], (("night", True),)),
        ([picks(oven=True), YES, NO, NO], (("oven", False),)),
        ([say("Hmm."), picks(spare=True)], (("spare", True),)),
    ],
)
def test_the_model_picks_topics_and_judges_gates(asking, replies, routed):
    with MockModel(*replies) as model, asking(model) as session:
        contacts.ask(session, "ben", "Is much thrown away?")

    assert session.run.contacts[0].event.routed == routed
    assert [one.purpose for one in session.run.model_calls] == ["router"] * len(replies)


def test_the_model_sees_the_last_four_questions_and_no_answer(asking):
    with MockModel(picks(spare=True)) as model, asking(model) as session:
        answers = {contacts.ask(session, "ben", str(n) * 700).answer for n in range(6)}

    given = model.requests[-1]["messages"][1]["content"]
    assert json.loads(given)["earlier"] == [str(n) * 600 for n in range(1, 5)]
    assert answers == {"Three."}
    assert "Three." not in given


@pytest.mark.parametrize("reply", [fail(500, "Spoilt loaves"), say("Spoilt loaves")])
def test_a_router_that_fails_charges_nothing_and_gives_nothing_away(asking, reply):
    with MockModel(reply) as model, asking(model) as session, pytest.raises(HarnessFault) as fault:
        contacts.ask(session, "ben", "Is much thrown away?")

    assert (session.run.contacts, len(session.run.faults)) == ([], 1)
    assert "Spoilt" not in str(fault.value)


def test_the_router_has_an_allowance(asking, monkeypatch):
    monkeypatch.setattr("sandboxes.routers.model.ALLOWANCE", Allowance(calls=1))
    with MockModel(picks(spare=True)) as model, asking(model) as session:
        contacts.ask(session, "ben", "Is much thrown away?")
        with pytest.raises(Conflict, match="too many"):
            contacts.ask(session, "ben", "And on Sundays?")

    assert (len(model.requests), len(session.run.contacts)) == (1, 1)
