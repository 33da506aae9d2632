"""The workbench's pages, without a browser."""

import re
import sqlite3
from contextlib import closing

import pytest

from fdeledger.api import limits
from fdeledger.engagement.events.system import Entry
from ingest.workbench import files, prose, viewers
from tests.service.support import API, SOLUTION, browser, client, ok, plan, store_toy
from tests.support import MARKER

SEAT = '[[agents]]\nname = "pat"\nkind = "person"'


@pytest.fixture
def pat(database, monkeypatch):
    monkeypatch.setattr(limits.practice_runs, "_buckets", {})
    store_toy()
    return browser("participant", account="pat")


def practise(person):
    return person.post("/workbench/practice/", {"case": "corner_bakery", "level": "L3"}).url


def act(person, page, action, **body):
    return ok(person.post(page.replace("/workbench/", API) + action, body, "application/json"))


def seat(**terms):
    text = plan(more=SEAT, **terms)
    return ok(client("auditor").post(f"{API}campaigns/", text, "application/toml"))["campaign"]


def test_the_debrief_adds_up_and_names_who_held_what_was_missed(pat):
    page = practise(pat)
    assert pat.get(f"{page}debrief/").url == page
    act(pat, page, "questions/", to="ada", text="May we bake at night?")
    act(pat, page, "questions/", to="ben", text="How many burn?")
    by_day = SOLUTION.replace("order['early']", "False")
    act(pat, page, "commands/", command="cat > system/bake.py", stdin=by_day)
    act(pat, page, "submission/")

    shown = pat.get(f"{page}debrief/").text

    assert re.findall(r'<td[^>]*>([^<:]+).*class="number">(.+?)<', shown) == [
        ("The reference solution", "1.0000"),
        ("Facts asked but not obtained", "-0.2500"),
        ("Message to Ada", "-0.0200"),
        ("Message to Ben", "-0.0100"),
        ("Your score", "0.7200"),
    ]
    assert re.search("(?s)Asked, but not.*Held by Ada, Owner.*Obtained.*Held by Ben", shown)
    assert MARKER not in shown
    assert browser("participant", account="rival").get(f"{page}debrief/").status_code == 404


def test_a_counted_run_has_no_debrief_and_shuts_those_of_its_case_while_open(pat):
    practice = practise(pat)
    act(pat, practice, "submission/")
    claim = f"/workbench/campaigns/{seat()}/claim/"
    counted = pat.post(claim).url

    assert pat.post(claim).url == counted
    assert pat.get(f"{practice}debrief/").status_code == 409
    act(pat, counted, "submission/")
    assert pat.get(f"{counted}debrief/").status_code == 403
    assert pat.get(f"{practice}debrief/").status_code == 200
    assert "You have played all your runs" in pat.get(pat.post(claim).url).text


def test_long_output_is_shortened_and_can_be_downloaded(pat):
    page = practise(pat)
    act(pat, page, "commands/", command="seq 20000; printf '\\033[31mred'")

    shown = pat.get(page).text

    assert "characters not shown" in shown and "20000\nred" in shown
    assert b"\n10000\n" in pat.get(re.search(r'"(\S+/output/\d+/)"', shown)[1]).content
    assert pat.get(f"{page}output/1/").status_code == 404


def test_links_are_not_followed_and_odd_files_are_explained(pat):
    page = practise(pat)
    odd = "cd system; ln -s bake.py link; printf 'a\\274' > latin; echo > \"$(printf 'b\\274')\""
    act(pat, page, "commands/", command=odd)

    def view(path):
        return pat.get(f"{page}file/", {"path": path})

    assert "This is a link to bake.py" in view("system/link").text
    assert "takes UTF-8 text" in view("system/latin").text
    assert view("../state/x").status_code == 400
    assert view("system/none").status_code == 404
    assert "b\ufffd" in pat.get(page).text


def test_the_catalogue_is_filtered_by_sector_and_level(pat):
    food = pat.get("/workbench/", {"sector": "Food", "level": "L1"}).text

    assert food.count("Practise at L1") == 1
    assert "No case of this sector" in pat.get("/workbench/", {"sector": "Moon"}).text
    assert pat.get("/workbench/", {"level": "L9"}).status_code == 400


@pytest.mark.parametrize(
    "data",
    [b'a,b\n"x,\ny",2\n', b'\xef\xbb\xbfa;b\r\n\r\n"x,\ny";2\r\n', b'a\tb\r"x,\ny"\t2\r'],
)
def test_csv_is_read_however_it_was_saved(data):
    grid = viewers.read_csv(data)

    assert (grid.columns, grid.rows) == (["a", "b"], [["x,\ny", "2"]])


def test_csv_is_paged_and_filtered_and_a_broken_one_names_its_line():
    data = "\n".join(["n", *map(str, range(250))]).encode()

    last = viewers.read_csv(data, page=3)

    assert (last.rows[0], last.more, last.total) == (["200"], False, 250)
    assert viewers.read_csv(data, find="99").rows == [["99"], ["199"]]
    assert viewers.read_csv(b"a,b\n1,x;y;z;w").rows == [["1", "x;y;z;w"]]
    assert "Line 2" in viewers.read_csv(b'a\n"' + b"x" * 200_000).error


def test_sqlite_is_read_with_its_log_in_a_sandbox_under_a_time_limit(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "db")) as db:
        db.executescript(
            """PRAGMA journal_mode = WAL; CREATE TABLE "a""b" (x, y);
            INSERT INTO "a""b" VALUES (NULL, x'0102')"""
        )
        saved = (tmp_path / "db").read_bytes(), (tmp_path / "db-wal").read_bytes()

    def query(sql):
        return viewers.query_sqlite(*saved, sql)

    assert query("").rows == [[None, "[2 bytes]"]]
    assert "readonly" in query('DELETE FROM "a""b"').error
    assert "unable to open" in query(f"ATTACH '{tmp_path}/db' AS host").error
    assert "SQLite says" in viewers.query_sqlite(saved[0][:50], b"", "").error
    monkeypatch.setattr(viewers, "QUERY_SECONDS", 0.3)
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n"
    assert "time limit" in query(endless).error


def test_documents_hold_no_markup_link_or_image_of_their_own():
    html = prose.render("# T\n<script>x</script> [a](javascript:x) ![b](/c)\n\n|n|\n|-:|\n|1|")

    assert set(re.findall("<([^/>][^>]*)>", html)) == {
        *("h2", "p", "table", "thead", "tbody", "tr", "th", "td")
    }


def test_a_large_tree_keeps_its_shallow_entries_and_can_be_searched():
    file, folder = Entry("file", 0o644, "d"), Entry("folder", 0o755)
    tree = {f"workspace/a/b/{n}": file for n in range(5000)}
    tree |= {"workspace/a": folder, "workspace/a/b": folder, "workspace/z": file, "state/s": file}

    whole, found = files.tree(tree, {}), files.tree(tree, tree, "4999")

    assert (whole.nodes[-1].path, whole.left_out) == ("z", 5003 - files.MAX_LISTED)
    assert [(node.name, len(node.closes)) for node in found.nodes] == [
        *(("a", 0), ("b", 0), ("4999", 2))
    ]
    assert files.changes(tree, {}).total == 5001
