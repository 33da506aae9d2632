import io
import json
import zipfile

import openpyxl
import pytest

from fdeledger.errors import Invalid
from ingest.importers import sheets
from ingest.importers.tables import claims, read_table

HEADER = "model,engagement,score,uplift,usd"
CLEAN = f"{HEADER}\nÅsa,a,0.9,0.95,1234.5\nÅsa,b,-1.125,-1,\n"
ROWS = [HEADER.split(","), ["Åsa", "a", 0.9, 0.95, 1234.5], ["Åsa", "b", -1.125, -1, None]]


def workbook(*tables):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in tables:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def claimed(data):
    rows = read_table("t", data.encode() if isinstance(data, str) else data)
    return [claim.model_dump(exclude={"origin"}) for claim in claims("t", rows)]


def test_with_an_uplift_the_charges_follow_and_what_is_absent_is_unknown():
    first, second = claimed(CLEAN)

    assert (first["score"], first["charges"], first["usd"]) == (0.9, 0.05, 1234.5)
    assert (second["charges"], second["usd"], second["incidents"]) == (0.125, None, None)
    assert claimed("agent,case,score\nx,a,-3")[0]["charges"] is None


SAVED = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "german": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "title and blanks": 'Results, "final\n\n,,\n' + CLEAN.replace("\n", "\n\n,,,,\n"),
    "other headings": CLEAN.replace(HEADER, " Agent ,CASE,Uplift net,Uplift,USD"),
    "formatted": CLEAN.replace("0.9,", "90%,").replace("1234.5", '"$1,234.50"'),
    "true minus": CLEAN.replace("-", "\u2212"),
    "not available": CLEAN.replace(",\n", ",N/A\n"),
    "header repeated": CLEAN.replace("Åsa,b", f"{HEADER}\nÅsa,b"),
    "decomposed": CLEAN.replace("Å", "A\u030a"),
    "json lines": "\n".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) for row in ROWS[1:]),
    "workbook": workbook([["Read me"]], [["Results"], [], *ROWS]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_gives_the_clean_result(form):
    assert claimed(SAVED[form]) == claimed(CLEAN)


REFUSED = {
    "row 3: the score 'high' is not a number": "model,case,score\nx,a,1\nx,b,high",
    "row 2: the score 'NaN' is not a number": "model,case,score\nx,a,NaN",
    "row 2: the score '1e999' is too large": "model,case,score\nx,a,1e999",
    "row 3: the case is empty": "model,case,score\nx,a,1\nTotal,,1",
    "row 2: there are more cells": "model,case,score\nx,a,0,9",
    "row 2: the header has no column 'score' or 'uplift_net'": "Title\nmodel,case,mark\nx,a,1",
    "row 2: the level 'L7'": "model,case,score,level\nx,a,1,L7",
    "row 2: the usd '1,234' could have": 'model,case,score,usd\nx,a,1,"1,234"',
    "row 2: the usd '-1' is negative": "model,case,score,usd\nx,a,1,-1",
    "row 2: two columns give the score": "model,case,score,uplift_net\nx,a,1,0.9",
    "row 3: this is the same run as row 2": "model,case,score,rep\nx,a,1,1\nx,a,0,1",
    "row 3: 'a' is in the sector 'B'": "model,case,score,sector\nx,a,1,A\ny,a,0,B",
    "row 3: the agent 'gpt' is written 'GPT' in row 2": "model,case,score\nGPT,a,1\ngpt,b,0",
    "row 2: .* quote left open": 'model,case,score\n"x,a,1\nx,b,1',
    "row 2: the agent .* is not a name": "model,case,score\nx\0,a,1",
    "row 2: this is not UTF-8": "model,case,score\nÅsa,a,1".encode("cp1252"),
    "row 2: JSON Lines": '{"model": "x", "case": "a", "score": 1}\n{"model": ',
    "a header but no results": "model,case,score\n",
    "the header has no column 'model'": "",
    "Keep one table": workbook(ROWS, ROWS),
    "cannot be read as an XLSX": workbook(ROWS)[:2000],
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_table_is_refused_with_its_row_and_cause(message):
    with pytest.raises(Invalid, match=message):
        claimed(REFUSED[message])


def test_rows_of_one_task_are_its_repeats_and_incidents_take_several_forms():
    found = claimed("model;case;score;incidents\nx;a;1;0\nx;a;1;Yes\nx;a;1;2\nx;a;1;\nx;a;1;[]")

    assert [one["repeat"] for one in found] == [1, 2, 3, 4, 5]
    assert [one["incidents"] for one in found] == [0, 1, 2, None, 0]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_UNPACKED_BYTES", 2**20)
    file = io.BytesIO(workbook(ROWS))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/filler", bytes(2**21))

    with pytest.raises(Invalid, match="unpacks to more than 1 MB"):
        claimed(file.getvalue())
