"""Checkpoints, proofs, bundles and replay over REST."""

import pytest

from fdeledger import accounts
from fdeledger.engagement.events.run import Scored
from fdeledger.ledger import log, sealing, store
from fdeledger.tlog import merkle
from fdeledger.tlog.notes import Checkpoint, unb64
from reports.bundles.verify import verify
from tests.evidence.support import CAMPAIGN, ORG, key
from tests.service.support import API, client, ok


@pytest.fixture
def auditor(database):
    return client("auditor")


def test_checkpoints_come_in_pages_with_proofs_that_hold(sealed, auditor):
    newest = ok(auditor.post(f"{API}checkpoints/"))
    first = ok(auditor.get(f"{API}checkpoints/?limit=1"))
    rest = ok(auditor.get(f"{API}checkpoints/?after={first['next']}"))
    old, new = Checkpoint.of(first["items"][0]["note"]), Checkpoint.of(newest["note"])

    included = ok(auditor.get(f"{API}proofs/inclusion/{sealed.bad}/"))
    extended = ok(auditor.get(f"{API}proofs/consistency/?old={old.size}"))

    assert newest == rest["items"][-1] == ok(auditor.get(f"{API}checkpoints/latest/"))
    assert (newest["key"], rest["next"]) == (key(), None)
    leaf, hashes = merkle.leaf_hash(included["leaf"].encode()), [*map(unb64, included["hashes"])]
    merkle.check_inclusion(included["index"], new.size, leaf, hashes, new.root)
    hashes = [*map(unb64, extended["hashes"])]
    merkle.check_consistency(old.size, new.size, hashes, old.root, new.root)
    assert included["file"].startswith(f"c2sp.org/tlog-proof@v1\nindex {included['index']}\n")
    assert auditor.get(f"{API}proofs/consistency/?old=999").status_code == 400


def test_a_retried_export_is_recorded_once_and_verifies(sealed, auditor, tmp_path):
    for _ in range(2):
        reply = auditor.post(
            f"{API}campaigns/{CAMPAIGN}/bundle/",
            {"mode": "redact"},
            headers={"Idempotency-Key": "k"},
        )
        (tmp_path / "b.zip").write_bytes(reply.getvalue())
        verdict = verify(tmp_path / "b.zip", key())
        assert (verdict.result, verdict.mode, len(verdict.runs)) == ("proved", "redact", 2)

    types = [record.event.type for record in store.read(ORG, accounts.stream_of(ORG))]
    assert types.count("exported.v1") == 1


def test_replay_recomputes_and_repeats(story, auditor):
    story.edit(story.good, Scored, result=story.streams[story.bad][-1].result)
    story.write()
    wanted = {"policy": {"message_multiplier": 0}, "execute": True}

    honest = ok(auditor.post(f"{API}runs/{story.bad}/replay/", wanted))
    forged = ok(auditor.get(f"{API}runs/{story.good}/replay/"))

    assert (honest["agrees"], honest["execution"]["verdict"]) == (True, "reproduced")
    assert honest["gradings"][0]["what_if"]["score"] == -0.0125
    assert (forged["agrees"], forged["gradings"][0]["recomputed"]["score"]) == (False, 0.97)


def test_participants_and_other_organisations_get_nothing(sealed):
    participant, outsider = client("participant", account="bad"), client("auditor", "other")
    sealing.seal_pending()
    asks = [
        ("post", f"runs/{sealed.bad}/bundle/"),
        ("post", f"campaigns/{CAMPAIGN}/bundle/"),
        ("get", f"runs/{sealed.bad}/replay/"),
        ("get", f"proofs/inclusion/{sealed.bad}/"),
    ]

    for method, path in asks:
        assert getattr(participant, method)(API + path).status_code == 403
        assert getattr(outsider, method)(API + path).status_code == 404


def test_the_web_service_never_makes_a_key(auditor, monkeypatch):
    monkeypatch.setattr(sealing, "_START_SECONDS", 0)

    reply = auditor.post(f"{API}checkpoints/")

    assert (reply.status_code, log.key_at(ORG)) == (409, None)
    assert b"fdeledger sealer" in reply.content
