"""Imported results, and published tables checked against the evidence."""

import json

import pytest

from fdeledger.errors import Invalid
from reports.against import differences
from reports.formats import render
from reports.source import LedgerSource
from tests.reports.ledgers import ORG, asked, play, register, reported, task


def test_the_papers_table_gives_its_13_means_and_18_sectors(command, shared):
    published = json.loads((shared / "paper/published.json").read_text())
    command("import", shared / "paper/results.csv")

    report = reported()

    assert len(published) == 13
    assert {g.agent: g.score for g in report.groups} == pytest.approx(published, abs=0.006)
    assert {len(group.sectors) for group in report.groups} == {18}
    assert report.groups[0].interval == pytest.approx((0.46, 0.66), abs=0.01)
    assert report.groups[0].operations.critical_error_rate.value is None
    for form in ("text", "csv", "runs.csv", "html"):
        assert b"claimed" in render(report, form)
    assert differences(LedgerSource(ORG), shared / "paper/results.csv") == []


def test_an_imported_uplift_is_floored_and_a_bare_score_is_not(command, tmp_path):
    table = tmp_path / "results.csv"
    table.write_text("agent,case,score,uplift\nfloored,x,-3.1,-3\nbare,x,-3.1,\n")
    first, _ = json.loads(command("import", table, "--json"))["runs"]

    assert {group.agent: group.score for group in reported().groups} == {
        "floored": -1.1,
        "bare": -3.1,
    }
    assert json.loads(command("show", first, "--json"))["score"] == -3.1
    assert json.loads(command("events", first))["type"] == "import.result_claimed.v1"


@pytest.fixture
def check(database, tmp_path):
    campaign = register(["=a"], [task("x", sector="Bank"), task("y", sector="Farm")], repeats=2)
    for slot, uplift in zip(campaign.slots.values(), (0.9, -2, 0.95, 0.5), strict=True):
        play(campaign, slot, uplift, asked(0.02))

    def against(content):
        (tmp_path / "table.csv").write_bytes(content)
        return differences(LedgerSource(ORG), tmp_path / "table.csv")

    return against


@pytest.mark.parametrize("form", ["csv", "runs.csv"])
def test_our_own_tables_agree(check, form):
    assert check(render(reported(), form)) == []


def test_each_differing_cell_is_named(check):
    table = b"Model;Sector;Score;Resolved\n=a;Bank;0,91;1\n=a;Farm;0,27;1\n=a;;0,32;1\nb;;1;1\n"

    assert check(table) == [
        "Row 3 (=a, Farm): score is 0,27, but the evidence gives -0.27.",
        "Row 3 (=a, Farm): resolved is 1, but the evidence gives 0.",
        "Row 5 (b): the evidence has no such runs.",
    ]


def test_rows_of_one_task_are_its_repeats_and_cannot_outnumber_them(check):
    assert check(b"agent,case,score\n=a,x,0.88\n=a,x,0.93\n=a,x,0.93\n") == [
        "Row 4 (=a, x): the evidence has no such runs."
    ]


def test_a_table_with_nothing_to_check_is_refused(check):
    with pytest.raises(Invalid, match="no `score` column"):
        check(b"agent,points\n=a,1\n")
