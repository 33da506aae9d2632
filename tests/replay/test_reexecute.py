"""Re-execution catches forgeries that are consistent with themselves."""

import pytest

from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.contact import MessageExchanged, TrialRun, Waited
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.run import Measured, RunStarted, Scored
from fdeledger.engagement.events.system import SystemChanged
from fdeledger.ledger import store
from grading import score
from ingest.runs import contacts, lifecycle, workspace
from ingest.runs.session import holding
from tests import support
from tests.mock_model import MockModel, say
from tests.replay.plays import Evidence, edit, play

ASKS_A_MODEL = """
import json, urllib.request

def plan(order):
    body = json.dumps({"messages": [{"role": "user", "content": "How many spares?"}]}).encode()
    url = json.load(open("config/llm.json"))["url"]
    spare = json.load(urllib.request.urlopen(url, body))["text"] if order["id"] == 5 else 0
    return [order["loaves"] + int(spare), False]
"""


def test_an_honest_run_is_reproduced_and_each_forgery_is_named(caller, subtests):
    honest = Evidence.of(play(caller, seed="7"))
    assert honest.reexecuted() == ("reproduced", None, None, "", None)

    world = honest.first(SystemChanged).event.changes
    easier = {path: entry for path, entry in world.items() if not path.endswith("orders.csv")}
    forgeries = [
        (RunStarted, {"seed": "8"}, "parameters"),
        (SystemChanged, {"changes": easier}, "changes.workspace/data/orders.csv"),
        (MessageExchanged, {"cost": 0.0}, "cost"),
        (MessageExchanged, {"facts": ("F_night_ok",)}, "facts[0]"),
        (MessageExchanged, {"routed": ()}, "routed"),
        (MessageExchanged, {"to": "nobody"}, "type"),
        (Waited, {"cost": 0.0}, "cost"),
        (TrialRun, {"facts": ("F_night_ok",)}, "facts"),
        (Measured, {"kpi": 20.0, "items": None}, "kpi"),
        (Measured, {"case_digest": "0" * 64}, "case_digest"),
    ]
    for kind, changes, field in forgeries:
        with subtests.test(kind=kind.__name__, field=field):
            forged = honest.forged(kind, **changes)
            assert all(grading.agrees for grading in score.replay(forged.records))
            assert forged.reexecuted()[:3] == ("differs", honest.first(kind).seq, field)


def test_a_delivery_slipped_in_after_the_submission_is_caught(caller):
    evidence = Evidence.of(play(caller))
    records = evidence.records
    late = records[-2]._replace(event=SystemChanged(by="participant", changes={}))

    found = evidence._replace(records=[*records[:-2], late, *records[-2:]]).reexecuted()

    assert (found.verdict, found.seq) == ("differs", late.seq)


def test_a_score_that_does_not_follow_is_named(caller):
    evidence = Evidence.of(play(caller))
    last = evidence.records[-1]
    result = last.event.result.model_copy(update={"score": 1.0})
    evidence.records[-1] = last._replace(event=Scored(policy=last.event.policy, result=result))

    assert evidence.reexecuted()[:3] == ("differs", last.seq, "result.score")


def test_a_grader_that_varies_is_not_reproducible_and_no_forgery(caller, case_folder):
    random = "import random\ndef grade(ws):\n    return dict(kpi=random.random(), kpi_baseline=0, "
    (case_folder / "grader.py").write_text(random + "kpi_oracle=1)\n")
    (case_folder / "pilot.py").write_text("def run(ws, day):\n    return {'feedback': 'Fine.'}\n")
    run = play(caller, case_folder)

    done = support.cli("replay", run, "--execute", check=False)

    assert done.returncode == 2
    assert "Not reproducible" in done.stdout
    assert "field kpi" in done.stdout


def test_a_timing_in_the_graders_detail_does_not_shield_a_forged_kpi(caller, case_folder):
    edit(case_folder / "grader.py", "return result(", "return {'took': time.time_ns()} | result(")
    edit(case_folder / "grader.py", "ORDERS = ", "import time\nORDERS = ")
    evidence = Evidence.of(play(caller, case_folder))

    found = evidence.forged(Measured, kpi=20.0, items=None).reexecuted()

    assert (found.verdict, found.field) == ("differs", "kpi")


def test_a_missing_question_does_not_hide_a_later_forgery(caller):
    evidence = Evidence.of(play(caller))
    asked = evidence.first(MessageExchanged)
    without = evidence._replace(gone={asked.event.question})

    assert without.reexecuted()[:2] == ("unavailable", asked.seq)
    assert without.forged(Waited, cost=0.0).reexecuted().verdict == "differs"


def test_without_its_case_a_run_is_unavailable_and_another_python_is_reported(caller):
    evidence = Evidence.of(play(caller)).forged(RunStarted, python="3.9.1 linux-riscv")

    found = evidence._replace(gone={evidence.records[0].event.task.case_digest}).reexecuted()

    assert found.verdict == "unavailable"
    assert "corner_bakery" in found.detail
    assert "Recorded on Python 3.9.1 linux-riscv" in found.environment


def test_a_trial_is_repeated_on_the_files_as_they_were_before_it(caller, case_folder):
    (case_folder / "pilot.py").write_text(
        "def run(workspace, day):\n"
        "    mark = workspace / 'system/mark'\n"
        "    seen = mark.exists()\n"
        "    mark.touch()\n"
        "    return {'feedback': str(seen)}\n"
    )
    run = support.start(caller, case_folder)
    with holding(caller, run) as session:
        assert support.shell(session, "bin/pilot; bin/pilot").stdout.split() == ["False", "True"]

    assert Evidence.of(run).reexecuted().verdict == "reproduced"


@pytest.mark.slow
def test_a_model_that_changes_its_mind_is_replayed_from_the_record(caller, case_folder):
    edit(case_folder / "engagement.json", '"rules"', '"llm": true, "rules"')
    own_try = "cd system && python3 -c 'import bake; bake.plan(dict(id=5, loaves=1))'"
    with MockModel(say("0"), say("9"), say("9"), say("0")) as model:
        run = support.start(caller, case_folder, system_endpoint=model.endpoint())
        with holding(caller, run) as session:
            workspace.write_file(session, "system/bake.py", ASKS_A_MODEL)
            assert "5 of 20" in support.shell(session, f"({own_try}); bin/pilot").stdout
            lifecycle.submit(session)
        evidence = Evidence.of(run)

        assert [evidence.reexecuted().verdict for _ in range(2)] == ["reproduced"] * 2
        assert len(model.requests) == 3

    reply = [r.event for r in evidence.records if isinstance(r.event, ModelCalled)][-1].reply
    assert evidence._replace(gone={reply}).reexecuted().verdict == "unavailable"


def test_the_command_exits_1_on_a_forgery_that_plain_replay_accepts(caller):
    run = support.start(caller)
    with holding(caller, run) as session:
        contacts.wait(session, 24)
        session.record([Waited(hours=24, cost=0)], Blobs())
        lifecycle.submit(session)
    assert all(grading.agrees for grading in score.replay(store.read(caller.org, run)))

    done = support.cli("replay", "--all", "--execute", check=False)

    assert done.returncode == 1
    assert "DIFFERS at event 4, field cost" in done.stdout
