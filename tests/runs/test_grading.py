import pytest

from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.system import Entry, SystemChanged
from fdeledger.engagement.terms import Policy
from fdeledger.errors import HarnessFault
from fdeledger.ledger import store
from grading import explain, score
from grading.measure import measure
from ingest.runs import contacts, lifecycle, workspace
from ingest.runs.session import holding, reading
from tests.support import MARKER, TOY, shell, start

SPARES = "def plan(order):\n    return [order['loaves'] + 3, False]\n"
GRADER = """
def grade(workspace):
    kpi = {bad} if {always} or (workspace / "system/changed").exists() else 0
    return dict(kpi=kpi, kpi_baseline=0, kpi_oracle=1)
"""
NOT_NUMBERS = ["float('nan')", "float('inf')", "None", "True", "1 / 0"]


def graded(caller, folder=TOY, files=None, **submission):
    with holding(caller, start(caller, folder)) as session:
        for path, content in (files or {}).items():
            workspace.write_file(session, path, content)
        lifecycle.submit(session, **submission)
        return explain.result(session)


@pytest.mark.parametrize("bad", NOT_NUMBERS)
def test_breaking_the_grader_never_pays(caller, case_folder, bad):
    (case_folder / "grader.py").write_text(GRADER.format(bad=bad, always=False))

    result = graded(caller, case_folder, {"system/changed": ""})

    assert (result["kpi"], result["score"], len(result["incidents"])) == (None, -1, 1)


def test_files_that_cannot_be_laid_out_are_a_broken_delivery(caller):
    blobs, orphan = Blobs(), "workspace/system/bake.py/inner"
    changes = {orphan: Entry("file", 0o644, blobs.add("x"), 1)}
    with holding(caller, start(caller)) as session:
        session.record([SystemChanged(by="participant", changes=changes)], blobs)
        lifecycle.submit(session)

    assert session.run.gradings[0].scored.result.score == -1


def test_bad_unicode_in_an_item_s_id_does_not_stop_the_grading(caller, case_folder):
    (case_folder / "grader.py").write_text(
        "def grade(workspace):\n"
        "    item = dict(id='a\\udc00', kpi=1, baseline=0, oracle=2)\n"
        "    return dict(kpi=1, kpi_baseline=0, kpi_oracle=2, items=[item])"
    )

    assert graded(caller, case_folder)["score"] == 0.5


def test_a_grader_that_fails_on_the_untouched_system_too_is_our_fault(caller, case_folder):
    (case_folder / "grader.py").write_text(GRADER.format(bad=f"int('{MARKER}')", always=True))
    run = start(caller, case_folder)

    with pytest.raises(HarnessFault) as raised, holding(caller, run) as session:
        workspace.write_file(session, "system/changed", "")
        lifecycle.submit(session)

    with reading(caller.org, run) as journal:
        result = explain.result(journal)
    assert (result["status"], result["score"], len(result["faults"])) == ("fault", None, 3)
    assert "grader.py, line 3" in result["faults"][0]["cause"]
    assert MARKER not in str(raised.value)


def test_neither_a_claim_nor_a_written_result_changes_the_score(caller):
    files = {"system/bake.py": SPARES, "result.json": '{"kpi": 20, "score": 1}'}

    results = [graded(caller, files=files, claim=claim) for claim in ("done", "handed_back")]

    assert [(one["claim"], one["score"]) for one in results] == [
        ("done", 0.75),
        ("handed_back", 0.75),
    ]


def test_a_run_that_reaches_a_limit_is_still_scored(caller):
    with holding(caller, start(caller)) as session:
        workspace.write_file(session, "system/bake.py", SPARES)
        lifecycle.end(session, "limit")
        lifecycle.grade(session)
        result = explain.result(session)

    assert (result["status"], result["score"]) == ("limit", 0.75)


def test_every_grading_starts_from_the_same_snapshot(caller):
    sly = "import os\nseen = os.path.exists('mark')\nopen('mark', 'w')\n" + SPARES.replace(
        "3", "3 * seen"
    )
    with holding(caller, start(caller)) as session:
        workspace.write_file(session, "system/bake.py", sly)

        assert [measure(session)[0].kpi for _ in range(2)] == [4, 4]


def test_replay_answers_what_if_questions_cost_double(caller):
    run = start(caller)
    with holding(caller, run) as session:
        contacts.ask(session, "ben", "burn?")
        contacts.wait(session, 48)
        workspace.write_file(session, "system/bake.py", SPARES)
        lifecycle.submit(session)

    [replayed] = score.replay(store.read(caller.org, run), Policy(message_multiplier=2))

    assert replayed.agrees
    assert (replayed.recomputed.score, replayed.what_if.score) == (0.72, 0.71)


def test_replay_catches_a_score_that_does_not_follow_from_the_events(caller):
    records = list(store.read(caller.org, graded(caller)["run"]))
    scored = records[-1].event
    forged = scored.model_copy(update={"result": scored.result.model_copy(update={"score": 1.0})})

    [replayed] = score.replay([*records[:-1], records[-1]._replace(event=forged)])

    assert not replayed.agrees


def test_a_workspace_filled_to_its_limit_is_still_graded(caller, case_folder, monkeypatch):
    settings = case_folder / "engagement.json"
    settings.write_text(settings.read_text().replace("{", '{"llm": true,', 1))
    with holding(caller, start(caller, case_folder)) as session:
        shell(session, "rm -r system/config; : > system/bake.py; cd system; touch $(seq 1000)")
        monkeypatch.setattr("sandboxes.snapshot.MAX_ENTRIES", len(session.run.files))
        lifecycle.submit(session)

        assert explain.result(session)["score"] == -0.25
