import csv
import io
import json
from html.parser import HTMLParser

import openpyxl
import pytest

from fdeledger.errors import Invalid
from reports.formats import MEDIA_TYPES, render
from tests.reports.ledgers import called, play, register, reported, task

NAMES = ["=1+1", " @x", "<script>alert(1)</script>", "{=A1}"]


@pytest.fixture
def report(database):
    tasks = [task("x", sector='"><img src=x>'), task("y", sector="Farm")]
    campaign = register(NAMES, tasks, name="=2+2", levels=["L2", "L3"])
    for slot in list(campaign.slots.values())[:-1]:
        play(campaign, slot, -0.25, called(0.5), incidents=["<b>\x1b[2J\0"])
    return reported(campaign)


def test_csv_defuses_formulas_and_carries_the_counts_and_the_rule(report):
    rows = list(csv.DictReader(io.StringIO(render(report, "csv").decode())))

    assert {row["agent"] for row in rows} == {"'=1+1", "' @x", *NAMES[2:]}
    assert (rows[0]["score"], rows[0]["planned"], rows[0]["complete"]) == ("-0.25", "2", "false")
    assert rows[0]["counting_rule"] == report.counting_rule


def test_the_run_rows_give_the_headline_again(report):
    runs = list(csv.DictReader(io.StringIO(render(report, "runs.csv").decode())))

    own = [
        float(run["counted"]) for run in runs if (run["agent"], run["level"]) == (NAMES[3], "L2")
    ]

    [group] = (one for one in report.groups if (one.agent, one.level) == (NAMES[3], "L2"))
    assert sum(own) / len(own) == group.score == -0.125


def test_the_workbook_keeps_text_as_text_and_numbers_as_numbers(report):
    book = openpyxl.load_workbook(io.BytesIO(render(report, "xlsx")))

    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    assert {*NAMES, -0.25, report.counting_rule} <= {c.value for row in book["Board"] for c in row}
    assert book["Runs"].max_row == 1 + len(report.runs)


def test_the_page_is_self_contained_with_its_charts_and_shows_markup_as_text(report):
    tags, words, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = words.append

    parser.feed(render(report, "html").decode())

    assert not {"script", "img", "link", "b"} & {tag for tag, _ in tags}
    assert NAMES[2] in words
    assert sum(tag == "svg" for tag, _ in tags) == 5
    anchors = {f"#{attributes.get('id')}" for _, attributes in tags}
    assert {attributes["href"] for tag, attributes in tags if tag == "a"} <= anchors


def test_the_terminal_gets_no_control_characters(report):
    assert b"<b>\\x1b[2J\\x00" in render(report, "text")


@pytest.mark.parametrize("form", MEDIA_TYPES)
def test_a_campaign_that_has_not_started_renders_the_same_every_time(database, form):
    campaign = register(["a", "b"], [task("x")])

    assert render(reported(campaign), form) == render(reported(campaign), form) != b""


def test_the_format_follows_the_files_extension(command, tmp_path):
    campaign = register(["a"], [task("x")])

    command("report", "-o", tmp_path / "r.JSON")

    assert json.loads((tmp_path / "r.JSON").read_text())["campaign"] == campaign.id
    with pytest.raises(Invalid, match="add -o FILE"):
        command("report", "--json", "--format", "csv")
