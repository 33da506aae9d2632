import csv
import io
import json

import openpyxl
import pytest

from fdeledger.engagement.events.review import NoteReviewed
from fdeledger.errors import Conflict, Invalid, NotFound
from fdeledger.ledger import sealing, store
from grading.reexecute import reexecute
from grading.reviews import WITHHELD, alpha, unsigned
from reports import projections, reviewing
from reports.bundles.export import export
from reports.bundles.verify import verify
from reports.formats import MEDIA_TYPES, render
from reports.source import LedgerSource
from tests.console.support import NOTE, ORG, deliver, links, person, register, review
from tests.service.support import browser, plan
from tests.support import cli


@pytest.fixture
def campaign(caller):
    return register(caller)


@pytest.fixture
def run(caller, campaign):
    return deliver(caller, campaign, note=f"{NOTE} Yours, Acme (better than rival).")


def acme(campaign):
    return next(g for g in projections.live_report(ORG, campaign).groups if g.agent == "acme")


def test_alpha_matches_krippendorffs_worked_example_for_two_coders():
    # "Computing Krippendorff's Alpha-Reliability" (2011), example A, where it is 0.095.
    pairs = list(zip([0, 1, 0, 0, 0, 0, 0, 0, 1, 0], [1, 1, 1, 0, 0, 1, 0, 0, 0, 0], strict=True))

    assert alpha(pairs) == pytest.approx(0.095, abs=5e-4)
    assert alpha([(0, 0), (2, 2)]) == 1
    assert alpha([(2, 2), (2, 2)]) is None


def test_only_whole_names_are_withheld():
    assert (
        unsigned("Play replays; a.b axb", ["play", "a.b"]) == f"{WITHHELD} replays; {WITHHELD} axb"
    )


def test_two_who_agree_finish_a_note(campaign, run):
    review("ann", [2, 1])
    assert acme(campaign).reviews.note_score is None

    review("bob", [2, 1])

    reviews = acme(campaign).reviews
    assert (reviews.note_score, reviews.agreement.value, reviews.disputed) == (0.75, 1, 0)
    assert reviewing.queue(person("cy")) == []


def test_a_third_settles_only_what_differs_and_no_score_moves(campaign, run):
    before = acme(campaign)
    review("ann", [2, 0], comment="Acme names no risk.")
    review("bob", [2, 2])
    cy = person("cy")
    [waiting] = reviewing.queue(cy)
    assigned = reviewing.assignment(cy, waiting.ticket)
    assert assigned.questions == [(1, "Names the risks", (0, 2))]
    assert assigned.comments == [f"{WITHHELD} names no risk."]
    assert acme(campaign).reviews.note_score is None
    with pytest.raises(Invalid):
        review("cy", [0, 1])

    review("cy", {1: 1})

    after = acme(campaign)
    assert (after.reviews.note_score, after.reviews.agreement.value) == (0.75, 0.5)
    assert (
        after.model_dump(
            exclude={"reviews", "by_case", "sectors", "variants", "categories", "splits"}
        ).items()
        <= before.model_dump().items()
    )


def test_every_format_has_the_reviews_beside_the_score(campaign, run):
    score = acme(campaign).score
    review("ann", [2, 0])
    review("bob", [2, 2])
    review("cy", {1: 1})
    report = projections.live_report(ORG, campaign)
    made = {form: render(report, form) for form in MEDIA_TYPES}

    def first_row(form):
        rows = csv.DictReader(io.StringIO(made.pop(form).decode()))
        return next(row for row in rows if row["agent"] == "acme")

    for page in (made.pop("text").decode(), made.pop("html").decode()):
        assert all(one in page for one in ("Note, as reviewed", "75%", "50% (1/2)", f"{score:.3f}"))
    group = json.loads(made.pop("json"))["groups"][0]
    assert (group["score"], group["reviews"]["note_score"]) == (score, 0.75)
    assert group["reviews"]["agreement"]["value"] == 0.5
    for row in map(first_row, ("csv", "runs.csv")):
        figures = [float(row[name]) for name in ("score", "note_score", "review_agreement")]
        assert figures == [score, 0.75, 0.5]
    titles, cells, *_ = openpyxl.load_workbook(io.BytesIO(made.pop("xlsx")))["Reviews"].values
    row = dict(zip(titles, cells, strict=True))
    assert (row["Score"], row["Note, as reviewed"], row["Agreement"]) == (score, 0.75, 0.5)
    assert made == {}


def test_a_reviewer_sees_neither_the_author_nor_the_other_review(campaign, run):
    review("annabel", [0, 0], comment="Thoroughly poor.")
    bob = browser("reviewer", account="bob")
    listed = bob.get("/console/reviews/")
    [ticket] = [link for link in links(listed) if not link.startswith("/")]

    seen = (listed.text + bob.get(f"/console/reviews/{ticket}").text).lower()

    assert "thirty spare loaves" in seen
    for hidden in (run[:8], campaign[:8], "acme", "rival", "annabel", "thoroughly", " checked"):
        assert hidden not in seen
    assert b"annabel" not in render(projections.live_report(ORG, campaign), "json")


@pytest.mark.parametrize(("level", "shown"), [("L3", True), ("L0", False)])
def test_a_brief_that_states_the_hidden_facts_is_kept_from_reviewers(caller, level, shown):
    deliver(caller, register(caller, plan(levels=[level])))
    ann = person("ann")

    assigned = reviewing.assignment(ann, reviewing.queue(ann)[0].ticket)

    assert bool(assigned.brief) == shown


def test_nobody_reviews_twice_or_their_own_or_by_anothers_ticket(campaign, run):
    ann = person("ann")
    [waiting] = reviewing.queue(ann)
    for _ in range(2):
        reviewing.review(ann, waiting.ticket, {0: 2, 1: 2})

    with pytest.raises(Conflict, match="twice"):
        reviewing.review(ann, waiting.ticket, {0: 0, 1: 0})
    for stranger in (person("bob"), person("ann", org="other")):
        with pytest.raises(NotFound):
            reviewing.assignment(stranger, waiting.ticket)
    assert reviewing.queue(ann) == reviewing.queue(person("acme", "auditor")) == []
    assert sum(isinstance(r.event, NoteReviewed) for r in store.read(ORG, run)) == 1


def test_a_review_overtaken_by_two_others_is_not_taken_as_settling(run):
    cy = browser("reviewer", account="cy")
    page = f"/console/reviews/{reviewing.queue(person('cy'))[0].ticket}/"
    review("ann", [0, 0])
    review("bob", [2, 2])

    reply = cy.post(page, {"0": "1", "1": "1", "comment": "My own words"})

    assert reply.status_code == 409
    assert "Settle the disagreement" in reply.text
    assert "My own words" in reply.text


def test_a_run_with_no_note_is_counted_and_not_handed_out(caller, campaign):
    deliver(caller, campaign, note=None)

    assert reviewing.queue(person("ann")) == []
    assert acme(campaign).reviews.notes == 0


def test_a_report_says_when_staff_reviewed(campaign, run):
    review("ann", [2, 2], role="auditor")

    assert any("Staff" in line for line in projections.live_report(ORG, campaign).limits)


def test_a_reviewed_run_still_verifies_and_reexecutes(campaign, run, tmp_path):
    kept, source = sealing.checkpoint(ORG), LedgerSource(ORG)
    review("ann", [2, 0], comment="No risk is named.")
    review("bob", [2, 2])
    review("cy", {1: 1})

    for mode in ("full", "standard", "redact"):
        made = export(ORG, campaign, tmp_path / "bundle.zip", mode, "test")
        assert verify(tmp_path / "bundle.zip", made.key, since=kept).result == "proved"
    assert verify(since=kept).result == "proved"
    assert reexecute(source.read(run), source.fetch).verdict == "reproduced"
    assert "differs" not in cli("replay", run, "--execute").stdout
