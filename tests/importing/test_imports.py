import io
import json
import shutil
import statistics
import zipfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import pytest

from fdeledger.engagement.imports import Import
from fdeledger.errors import HarnessFault, Invalid
from fdeledger.ledger import blobs, store
from ingest import amendments
from ingest.importers import explain, service
from sandboxes.case import Case
from tests import support
from tests.replay.plays import edit
from tests.service.support import API, client, ok

TABLE = b"model,engagement,score\n=1+1,a,0.9\n=1+1,b,-0.25\n"


@pytest.fixture
def runs(shared, tmp_path):
    """The conformance runs with their keys and case beside them, free to change."""
    copy = shutil.copytree(shared / "conformance", tmp_path / "c", copy_function=shutil.copyfile)
    for path in [copy, *copy.rglob("*/")]:
        path.chmod(0o755)
    return copy / "runs"


def holds(runs):
    return Case.from_folder(runs.parent / "library_holds")


def shown(imported):
    """Each run as `show` gives it, by its folder or row."""
    folded = Import.fold(store.read("default", imported.campaign))
    results = (explain.result(folded, run, partial(blobs.each, "default")) for run in imported.runs)
    return {result["origin"]: result for result in results}


def test_the_conformance_runs_import_and_regrade_to_their_scores(caller, shared):
    runs = shared / "conformance" / "runs"

    results = shown(service.import_folder(caller, runs, [holds(runs)]))

    assert results.keys() == {"incident", "over_asking", "success"}
    for name, result in results.items():
        stated = json.loads((runs / name / "result.json").read_text())
        assert (result["chain"], result["findings"], result["claimed"]) == ("verified", [], True)
        for one in (result, *result["regradings"]):
            assert (one["score"], one["kpi"]) == (stated["uplift_net"], stated["kpi"])
            assert one["incidents"] == stated["incidents"]
            assert one["questions"] == stated["discovery"]["questions_asked"]
            assert one["penalties"]["total"] == stated["discovery"]["contact_cost"]
            assert one["key_fact_coverage"] == stated["discovery"]["key_fact_coverage"]
        assert [one["difference"] for one in result["regradings"]] == [0]


def test_the_papers_table_gives_its_published_means(caller, shared):
    with (shared / "paper" / "results.csv").open("rb") as file:
        imported = service.import_file(caller, "results.csv", file)

    runs = Import.fold(store.read(caller.org, imported.campaign)).runs.values()
    scores = defaultdict(list)
    for run in runs:
        scores[run.claim.agent].append(run.claim.score)
    means = {agent: statistics.fmean(own) for agent, own in scores.items()}
    published = json.loads((shared / "paper" / "published.json").read_text())
    assert means == pytest.approx(published, abs=0.006)
    assert len({run.sector for run in runs}) == 18


def test_importing_again_changes_nothing_whatever_the_files_form(caller):
    first = service.import_file(caller, "a.csv", io.BytesIO(TABLE))
    head = store.head_at(caller.org, first.campaign)

    again = service.import_file(caller, "b.csv", io.BytesIO(b"Title\n" + TABLE.replace(b",", b";")))

    assert (first.new, again.new, again.runs) == (True, False, first.runs)
    assert store.head_at(caller.org, first.campaign) == head
    assert store.streams(caller.org) == [first.campaign]


def test_a_case_given_later_adds_one_grading_that_shows_a_false_claim(caller, runs):
    edit(runs / "incident/result.json", '"uplift_net": -0.101', '"uplift_net": 0.899')
    first = service.import_folder(caller, runs / "incident")

    later = [service.import_folder(caller, runs / "incident", [holds(runs)]) for _ in range(2)]

    assert [(one.campaign, one.new) for one in later] == [(first.campaign, n) for n in (1, 0)]
    (checked,) = later[1].checked
    assert (checked.claimed_score, checked.regraded_score) == (0.899, -0.101)
    assert checked.difference == -1
    assert "its own KPI, incidents and log give" in checked.findings[0]


ALTERATIONS = {
    "line 2 of logs/ask.jsonl": lambda run: edit(run / "logs/ask.jsonl", "0.002", "0.0"),
    "ends after 0 entries": lambda run: (run / "logs/ask.jsonl").unlink(),
    "meta.json says": lambda run: edit(run / "meta.json", "L3", "L0"),
}


@pytest.mark.parametrize("cause", ALTERATIONS)
def test_an_altered_record_is_an_incident(caller, runs, cause):
    ALTERATIONS[cause](runs / "success")

    result = shown(service.import_folder(caller, runs))["success"]

    assert (result["chain"], result["level"], result["score"]) == ("altered", "L3", -0.0286)
    assert cause in result["incidents"][0]


def test_without_keys_a_run_is_unverified_and_pays_nothing(caller, runs):
    keys = (runs.parent / "runs-ledger").rename(runs.parent / "elsewhere")

    without = shown(service.import_folder(caller, runs))["success"]
    given = shown(service.import_folder(caller, runs, keys=keys))["success"]

    assert (without["chain"], without["score"], given["chain"]) == (
        "unverified",
        0.9714,
        "verified",
    )


def test_ungraded_and_not_a_number_runs_stay_in_the_import(caller, runs):
    stated = json.loads((runs / "success/result.json").read_text())
    stated |= dict.fromkeys(("kpi", "uplift", "uplift_net"), float("nan"))
    stated |= {"agent": {"slug": "m", "model": "maker/m", "usd": 0.5}, "rep": 1}
    (runs / "success/result.json").write_text(json.dumps(stated))
    (runs / "incident/result.json").unlink()
    (runs / "incident").rename(runs / "library_holds.v2-L3-m-3")

    results = shown(service.import_folder(caller, runs))

    broken, void = results["success"], results["library_holds.v2-L3-m-3"]
    assert (broken["score"], broken["kpi"], len(broken["incidents"])) == (-1.0286, None, 1)
    assert (void["status"], void["agent"], void["repeat"]) == ("unscored", "maker/m", 3)
    assert void["penalties"]["total"] == 0.101


def test_one_bad_run_or_a_failing_grader_imports_nothing(caller, runs):
    with pytest.raises(Invalid, match="No run here is of the case corner_bakery"):
        service.import_folder(caller, runs, [Case.from_folder(support.TOY)])
    (runs.parent / "library_holds/grader.py").write_text("raise ValueError('a typo')")
    with pytest.raises(HarnessFault, match="a typo"):
        service.import_folder(caller, runs, [holds(runs)])
    edit(runs / "success/logs/ask.jsonl", "0.0096", '"free"')
    with pytest.raises(Invalid, match=r"success/logs/ask.jsonl, line 6: .*cost"):
        service.import_folder(caller, runs)

    assert store.streams(caller.org) == []


def test_a_link_in_a_workspace_is_not_followed(caller, runs):
    router = runs / "success/workspace/system/holds/router.py"
    router.symlink_to(router.rename(runs.parent / "router.py"))

    result = shown(service.import_folder(caller, runs / "success", [holds(runs)]))["success"]

    assert result["regradings"][0]["incidents"] == ["the router did not run"]


def test_importing_again_does_not_bring_back_what_was_erased(caller, runs):
    service.import_folder(caller, runs / "success")
    (log,) = amendments.blobs_holding(caller.org, b"How do the vans run, and is any branch")
    amendments.erase(caller, log, "A name.")

    service.import_folder(caller, runs / "success", [holds(runs)])

    assert blobs.sizes(caller.org, [log]) == {}


def upload(who, data, query=""):
    return who.post(f"{API}imports/{query}", data, "application/octet-stream")


def test_rest_imports_tables_and_archives_for_the_organisations_staff(database, runs, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "runs", "zip", runs.parent)).read_bytes()
    auditor = client("auditor")

    table, folders = ok(upload(auditor, TABLE)), ok(upload(auditor, archive, "?agent=theirs"))

    assert [one["chain"] for one in folders["checked"]] == ["verified"] * 3
    detail = f"{API}imports/{table['campaign']}/"
    run = ok(auditor.get(f"{detail}runs/{table['runs'][1]}/"))
    assert (run["agent"], run["score"], run["claimed"]) == ("=1+1", -0.25, True)
    assert len(ok(auditor.get(f"{API}imports/"))["items"]) == 2
    assert upload(client("participant"), TABLE).status_code == 403
    assert client("auditor", "other").get(detail).status_code == 404
    assert upload(auditor, archive, f"?case={runs.parent}/library_holds").status_code == 404


@pytest.mark.parametrize(
    ("member", "message"),
    [("../meta.json", "unsafe as a path"), ("runs/a/meta.json", "r.zip/runs/a/meta.json, line 1")],
)
def test_a_bad_archive_is_refused_in_its_own_terms(caller, member, message):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member, "{")

    with pytest.raises(Invalid, match=message):
        service.import_file(caller, "r.zip", file)


def test_the_runs_that_the_command_prints_can_be_shown(database, shared):
    runs = shared / "conformance" / "runs"

    imported = support.cli_json("import", runs / "success", "--case", runs.parent / "library_holds")

    assert support.cli_json("show", imported["runs"][0])["score"] == 0.9714
    assert "claimed" in support.cli("show", imported["runs"][0]).stdout
