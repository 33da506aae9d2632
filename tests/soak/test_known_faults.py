"""Faults that other evaluation tools have had. docs/faults.md lists where the rest are tested."""

import csv
import html
import io
import json
import tracemalloc

import openpyxl
import pytest

from fdeledger.engagement.plan import Agent
from fdeledger.engagement.terms import Limits
from fdeledger.errors import HarnessFault
from grading import explain
from ingest import agents
from ingest.runs import lifecycle, workspace
from ingest.runs.session import holding
from reports import exports
from reports.formats import render
from sandboxes.world import Command
from tests.mock_model import MockModel, call, say
from tests.reports import ledgers
from tests.support import shell, start

GRADER = "def grade(workspace):\n    return dict(kpi={}, kpi_baseline=0, kpi_oracle=1, also={})\n"


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_every_format_counts_failed_runs_and_gives_the_rule(database):
    campaign = ledgers.register(["a"], ledgers.tasks_named("xyz"), repeats=2)
    for slot, uplift in zip(campaign.slots.values(), [1.0] + [None] * 5, strict=True):
        ledgers.play(campaign, slot, uplift)
    report = ledgers.reported(campaign)
    rule, sixth = report.counting_rule, pytest.approx(1 / 6, abs=1e-6)

    found = strict_json(render(report, "json"))
    assert found["groups"][0]["score"] == sixth
    assert (found["complete"], found["counting_rule"]) == (False, rule)
    assert (found["counts"]["scored"], found["counts"]["planned"]) == (1, 6)

    [row] = csv.DictReader(io.StringIO(render(report, "csv").decode()))
    assert (float(row["score"]), row["scored"], row["planned"]) == (sixth, "1", "6")
    assert (row["complete"], row["counting_rule"]) == ("false", rule)

    book = openpyxl.load_workbook(io.BytesIO(render(report, "xlsx")))
    cells = " ".join(str(cell) for sheet in book for row in sheet.values for cell in row)
    assert rule in cells
    assert "Complete: no" in cells

    for format in ("text", "html"):
        words = " ".join(html.unescape(render(report, format).decode()).split())
        assert rule in words
        assert "1 of 6" in words
    assert len(render(report, "runs.csv").splitlines()) == 1 + 6


@pytest.mark.parametrize("bad", ["float('nan')", "float('inf')", "None", "True"])
def test_a_grader_that_never_gives_a_number_is_our_fault(caller, case_folder, bad):
    (case_folder / "grader.py").write_text(GRADER.format(bad, 0))

    with holding(caller, start(caller, case_folder)) as session:
        workspace.write_file(session, "system/changed", "")
        lifecycle.end(session)
        with pytest.raises(HarnessFault):
            lifecycle.grade(session, tries=1)
        result = explain.result(session)

    assert (result["status"], result["score"]) == ("fault", None)


def test_exports_stay_valid_json_whatever_the_grader_returns(caller, case_folder):
    nan = "float('nan')"
    kpi = f"{nan} if (workspace / 'system/changed').exists() else 0"
    (case_folder / "grader.py").write_text(GRADER.format(kpi, nan))
    for changed in ("system/changed", "notes"):
        with holding(caller, start(caller, case_folder)) as session:
            workspace.write_file(session, changed, "")
            lifecycle.submit(session)
            strict_json(json.dumps(explain.result(session)))

    lines = b"".join(exports.latest(caller.org, "runs", "jsonl")[0]).splitlines()
    assert sorted(strict_json(line)["score"] for line in lines) == [-1, 0]


@pytest.mark.slow
def test_spend_before_a_crash_is_added_to_spend_after_it(caller):
    class Killed(Exception):
        pass

    def die_after_one_call():
        if model.requests:
            raise Killed

    def costing(reply, tokens):
        usage = {"prompt_tokens": tokens - 10, "completion_tokens": 10}
        return reply._replace(body={**reply.body, "usage": usage})

    run = start(caller, limits=Limits(turns=2))
    with MockModel(costing(call("list_files"), 300), costing(say("Done."), 100)) as model:
        agent = Agent(name="a", kind="model", endpoint=model.endpoint())
        with pytest.raises(Killed), holding(caller, run) as session:
            agents.play(session, agent, die_after_one_call)
        with holding(caller, run) as session:
            agents.play(session, agent, lambda: None)
            lifecycle.grade(session)

    [line] = b"".join(exports.latest(caller.org, "runs", "jsonl")[0]).splitlines()
    assert json.loads(line)["input_tokens"] + json.loads(line)["output_tokens"] == 400


def test_a_process_left_by_a_command_writes_nothing_later(caller):
    with holding(caller, start(caller)) as session:
        late = "until [ -e go ]; do sleep 0.05; done; echo x >> f"
        shell(session, f"echo before > f; nohup sh -c '{late}' >/dev/null 2>&1 &")
        assert shell(session, "touch go; sleep 0.5; cat f").stdout == "before\n"
        lifecycle.submit(session)

        assert workspace.read_file(session, "f") == b"before\n"


def test_200_mb_of_output_take_little_memory_and_the_event_gives_the_cut(caller):
    with holding(caller, start(caller)) as session:
        shell(session, "true")  # so that imports are not counted
        tracemalloc.start()
        try:
            ran = workspace.execute(session, Command(["sh", "-c", "yes € | head -c 200000000"]))
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        kept = session.blob(ran.stdout.blob)

    assert peak < 20 * 2**20
    assert (ran.stdout.size, ran.stdout.cut) == (200_000_000, 200_000_000 - len(kept))
    assert set(kept.decode()) == {"€", "\n"}
