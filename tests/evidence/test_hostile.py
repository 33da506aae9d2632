"""A bundle comes from a stranger."""

import os
import struct
import tracemalloc
import zipfile

import pytest

from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.contact import MessageExchanged
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.plan import slots
from reports.bundles import members
from reports.bundles.verdict import Verdict
from reports.bundles.verify import verify
from tests.evidence.support import CAMPAIGN, append, exported, key, rezip, says, unzip


@pytest.mark.parametrize("name", ["../x", "/etc/x", "a/../../x", "C:/x", "a\\..\\x", "./x", "a\nb"])
def test_a_path_that_could_escape_is_refused(tmp_path, name):
    says(verify(rezip(tmp_path / "b.zip", {name: b"x"})), "contradicted", "not safe to unpack")


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_member_that_is_there_twice_is_refused(tmp_path):
    twice = [("leaves.txt", b"a"), ("leaves.txt", b"a")]

    says(verify(rezip(tmp_path / "b.zip", twice)), "contradicted", "twice")


def test_links_and_special_files_are_refused(tmp_path):
    link = zipfile.ZipInfo("export.txt")
    link.external_attr = 0o120777 << 16
    says(verify(rezip(tmp_path / "b.zip", [(link, b"elsewhere")])), "contradicted", "is a link")

    for place, make in enumerate([os.mkfifo, lambda path: path.symlink_to("../b.zip")]):
        (folder := tmp_path / str(place)).mkdir()
        make(folder / "export.txt")
        says(verify(folder), "contradicted", "a link or a special file")


def test_compression_that_cannot_be_bounded_is_refused(tmp_path):
    path = rezip(tmp_path / "b.zip", {"export.txt": b"x"}, zipfile.ZIP_BZIP2)

    says(verify(path), "contradicted", "neither stored nor deflated")


def restate_sizes(path, size):
    """Change what the archive's directory says that each member unpacks to."""
    head, *entries = path.read_bytes().split(b"PK\x01\x02")
    entries = [entry[:20] + struct.pack("<I", size) + entry[24:] for entry in entries]
    path.write_bytes(b"PK\x01\x02".join([head, *entries]))
    return path


def test_an_archive_that_would_unpack_past_the_limit_is_refused_unread(tmp_path):
    path = rezip(tmp_path / "b.zip", {f"blobs/{n}": b"x" for n in range(5)})

    says(verify(restate_sizes(path, 4 * 10**9)), "contradicted", "16 GiB")


def peak_memory(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_member_that_understates_its_size_is_not_unpacked_further(tmp_path):
    path = rezip(tmp_path / "b.zip", {"export.txt": bytes(2**25)}, zipfile.ZIP_DEFLATED)
    restate_sizes(path, 100)

    verdict, peak = peak_memory(lambda: verify(path))

    says(verdict, "contradicted", "damaged")
    assert peak < 2**21


def test_an_endless_line_is_refused(sealed, tmp_path):
    path = exported(tmp_path, "redact")
    endless = {f"events/{sealed.bad}.jsonl": bytes(members.MAX_LINE_BYTES + 1) + b"\n"}

    says(verify(rezip(path, unzip(path) | endless)), "contradicted", "is past 67,108,864 bytes")


def test_deep_nesting_is_refused(sealed, tmp_path):
    path = exported(tmp_path, "redact")
    nested = {f"events/{sealed.bad}.jsonl": b"[" * 100_000 + b"\n"}

    says(verify(rezip(path, unzip(path) | nested)), "contradicted", "cannot be read")


def test_a_plan_of_endless_runs_is_refused(story):
    plan = story.streams[CAMPAIGN][0].plan.model_copy(update={"repeats": 10**12})
    story.edit(CAMPAIGN, CampaignRegistered, plan=plan)
    story.write()

    says(verify(), "contradicted", "past the limit of 1,000,000 runs")


def test_quoted_evidence_cannot_write_a_verdict_of_its_own():
    assert "\nPROVED." not in Verdict(problems=["x\n\nPROVED."]).text()


@pytest.mark.slow
def test_memory_stays_flat_as_a_bundle_grows(story, tmp_path):
    registered = story.streams[CAMPAIGN][0]
    plan = registered.plan.model_copy(update={"repeats": 20, "agents": registered.plan.agents[1:2]})
    append(CAMPAIGN, [registered.model_copy(update={"plan": plan})], story.blobs)
    peaks = {}

    for count, slot in enumerate(slots(CAMPAIGN, plan, registered.secret), 1):
        story.edit(story.bad, RunStarted, seed=slot.seed, repeat=slot.repeat)
        blobs = Blobs()
        texts = [blobs.add(os.urandom(1000).hex()) for _ in range(500)]
        talk = [MessageExchanged(to="a", question=t, answer=t, outcome="gone") for t in texts]
        events = story.streams[story.bad]
        append(slot.run, [*events[:2], *talk, *events[2:]], blobs)
        if count in (2, 20):
            path, trusted = exported(tmp_path), key()
            verify(path, trusted)  # once first, so that what is loaded on first use is not counted
            verdict, peaks[count] = peak_memory(lambda: verify(path, trusted))  # noqa: B023
            assert (verdict.result, len(verdict.runs)) == ("proved", count)

    assert path.stat().st_size > 10**7
    # Each run brings a megabyte of text, and may leave only its entry in the index.
    assert (peaks[20] - peaks[2]) / 18 < 10_000, peaks
