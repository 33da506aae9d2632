"""Bundles from a key holder: well chained and signed, so that odd contents reach every check.

Damage to an honest bundle is in `tests/evidence/test_mutations.py`.
"""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from fdeledger.engagement.record import Head, encode
from fdeledger.engagement.run import Run
from fdeledger.errors import FdeError
from fdeledger.ledger.keys import Keyring
from grading import explain
from grading.reexecute import reexecute
from reports.build import report
from reports.bundles.verify import verify
from reports.formats import atif, render
from reports.source import open_bundle
from sandboxes.journal import Journal
from tests.evidence import support
from tests.fuzz.mutate import briefly, changed, fuzzing, json_like


def forged(event):
    """Events that their type admits. Others are refused as they are decoded."""

    def build(written):
        with suppress(ValidationError):
            return type(event).model_validate_json(json.dumps(written))

    return changed(event.model_dump(mode="json")).map(build).filter(bool)


@pytest.mark.slow
def test_signed_nonsense_gets_a_verdict_and_a_report_or_a_refusal(owner, tmp_path):
    key = support.key()
    restore, kept = support.back_up(owner), Keyring(support.ORG).last_note()

    @fuzzing
    @given(st.data())
    def check(data):
        story = support.story()
        events = story.streams[data.draw(st.sampled_from(list(story.streams)))]
        place = data.draw(st.integers(0, len(events) - 1))
        events[place] = data.draw(forged(events[place]))
        restore()
        Keyring(support.ORG).checkpoint_path.write_text(kept, "utf-8")
        story.write()

        assert verify(key=key).text()
        with suppress(FdeError):
            path = support.exported(tmp_path, "full")
            assert verify(path, key).text()
            with open_bundle(path) as source:
                assert render(report(source, support.CAMPAIGN), "html")
                for run in (story.good, story.bad):
                    json.dumps(atif.trajectory(source, run), allow_nan=False)
                    read = Journal(Run.fold(source.read(run)), source.fetch)
                    assert list(explain.lines(read))

    check()


@pytest.mark.slow
@pytest.mark.parametrize("part", ["script", "parameters", "manifest"])
@briefly
@given(st.data())
def test_reexecution_of_odd_blobs_gives_a_verdict(part, data):
    story = support.story()
    started, *rest = story.streams[story.bad]
    honest = started.task.case_digest if part == "manifest" else getattr(started, part)
    name = story.blobs.add(data.draw(json_like(story.blobs[honest])))
    task = started.task.model_copy(update={"case_digest": name})
    started = started.model_copy(update={"task": task} if part == "manifest" else {part: name})
    records, head = [], Head(support.ORG, story.bad)
    for event in [started, *rest]:
        records.append(encode(head, event, "test", "2030-01-01T00:00:00+00:00")[0])
        head = records[-1].head

    found = reexecute(
        records, lambda names: [(n, story.blobs[n]) for n in names if n in story.blobs]
    )

    assert found.verdict == "reproduced" or found.detail
