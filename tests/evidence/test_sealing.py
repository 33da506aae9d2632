"""The sealer: what it signs, what it refuses to sign, and its keys."""

import json
import os
import shutil
import subprocess
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.db import connections, transaction

from fdeledger.engagement.events.contact import Waited
from fdeledger.engagement.events.organisation import OrganisationCreated
from fdeledger.errors import HarnessFault, NotFound
from fdeledger.ledger import keys, log, sealing
from fdeledger.tlog.notes import Checkpoint, b64
from reports.bundles.verify import verify
from reports.source import LedgerSource
from tests.campaigns.support import background, until
from tests.evidence.support import ORG, append, back_up, exported, key, move_keys_away, says
from tests.support import TOY, cli, cli_json

pytestmark = pytest.mark.usefixtures("database")


def milestone(org=ORG):
    stream = str(uuid.uuid4())
    append(stream, [OrganisationCreated()], org=org)
    return stream


def test_milestones_are_sealed_and_other_events_wait_for_a_checkpoint():
    stream = milestone()
    append(stream, [Waited(hours=1, cost=0)])

    sealing.seal_pending()
    first = Checkpoint.of(sealing.latest(ORG)).size
    note = sealing.checkpoint(ORG)

    assert log.sealed_heads(ORG, first) == {stream: 1}
    assert log.sealed_heads(ORG, Checkpoint.of(note).size) == {stream: 2}
    assert sealing.checkpoint(ORG) == note


def test_each_organisation_has_its_own_log_and_key():
    ours, theirs = milestone(), milestone("../other co")

    sealing.seal_pending()

    assert set(log.sealed_heads(ORG, 99)) == {ours}
    assert set(log.sealed_heads("../other co", 99)) == {theirs}
    assert key() != sealing.verifier_key("../other co")
    modes = [path.stat().st_mode & 0o777 for path in keys.Keyring(ORG).folder.glob("*.key")]
    assert modes == [0o600, 0o600]


def test_racing_sealers_give_one_log_with_each_milestone_once():
    def work(_):
        try:
            stream = milestone()
            sealing.seal_pending()
            return stream
        finally:
            connections.close_all()

    with ThreadPoolExecutor(8) as pool:
        streams = list(pool.map(work, range(24)))

    assert sorted(row.stream for row in log.rows(ORG) if row.stream) == sorted(streams)
    assert verify().result == "proved"


@pytest.mark.parametrize("after_writing", [False, True])
def test_a_sealer_that_dies_while_signing_is_carried_on(monkeypatch, after_writing):
    remember = keys.Keyring.remember

    def die(keyring, note):
        if after_writing:
            remember(keyring, note)
        raise KeyboardInterrupt

    stream = milestone()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(keys.Keyring, "remember", die)
        sealing.seal_pending()
    assert sealing.latest(ORG) is None

    sealing.seal_pending()

    assert log.inclusion(ORG, stream).position == 1
    assert verify().result == "proved"


def test_nothing_is_signed_inside_a_transaction():
    milestone()

    with transaction.atomic(), pytest.raises(HarnessFault, match="rolled back"):
        sealing.seal_pending()


@pytest.mark.parametrize("written_since", [0, 1, 5])
def test_after_an_older_backup_is_restored_no_fork_is_signed(owner, written_since):
    milestone()
    backed_up = sealing.checkpoint(ORG)
    restore = back_up(owner)
    milestone()
    sealing.checkpoint(ORG)
    restore()
    for _ in range(written_since):
        milestone()

    with pytest.raises(sealing.Fork, match=r"older backup.*key --restart"):
        sealing.checkpoint(ORG)

    assert sealing.latest(ORG) == backed_up
    says(verify(), "contradicted", "restored from an older backup")


def test_a_restart_goes_on_under_a_key_that_the_old_does_not_vouch_for(owner):
    milestone()
    early, old = sealing.checkpoint(ORG), key()
    restore = back_up(owner)
    milestone()
    lost = sealing.checkpoint(ORG)
    restore()

    new = sealing.restart(ORG)

    says(verify(key=new, since=early), "proved", "restarted under a new key")
    says(verify(key=old), "contradicted", "not the trusted key")
    says(verify(key=new, since=lost), "contradicted", "History has been rewritten")
    assert [p.read_text() for p in keys.Keyring(ORG).folder.glob("*.before-*")] == [lost]


def test_after_rotation_old_and_new_keys_and_old_checkpoints_all_work(sealed, tmp_path):
    first, kept = key(), sealing.checkpoint(ORG)

    second, third = sealing.rotate(ORG), sealing.rotate(ORG)
    bundle = exported(tmp_path)

    assert len({first, second, third}) == 3
    assert key() == third
    assert len(list(keys.Keyring(ORG).folder.glob("*.key"))) == 1
    for trusted in (first, second, third):
        assert verify(bundle, trusted, since=kept).result == "proved"
    assert verify(since=kept).result == "proved"


def test_a_machine_without_the_key_makes_none_and_says_what_to_do(tmp_path, monkeypatch):
    signed = sealing.checkpoint(ORG)
    move_keys_away(tmp_path)
    milestone()
    monkeypatch.setattr(sealing, "_START_SECONDS", 0)

    sealing.seal_pending()
    with pytest.raises(sealing.KeyElsewhere, match="fdeledger sealer"):
        sealing.checkpoint(ORG)

    assert sealing.latest(ORG) == signed
    assert not keys.Keyring(ORG).folder.exists()


def test_one_logs_fork_does_not_hold_up_another(owner, caplog):
    restore = back_up(owner)
    sealing.checkpoint("a")
    restore()
    milestone("a")
    stream, stop = milestone("b"), threading.Event()
    stop.set()

    sealing.keep_sealing(stop)

    assert "Refusing to sign a fork" in caplog.text
    assert log.last_leaf("b", stream)


def test_the_ledger_reads_as_of_a_checkpoint():
    first = milestone()
    note = sealing.checkpoint(ORG)
    append(first, [Waited(hours=1, cost=0)])
    milestone()
    sealing.checkpoint(ORG)

    then = LedgerSource(ORG, Checkpoint.of(note).size)

    assert (then.streams(), len(list(then.read(first)))) == ([first], 1)
    assert then.checkpoint() == (note, key())
    assert len(list(LedgerSource(ORG).read(first))) == 2
    with pytest.raises(NotFound, match="No checkpoint of size 3"):
        LedgerSource(ORG, 3)


@pytest.mark.slow
def test_a_keyless_machine_exports_through_the_sealer(story, tmp_path):
    with background("sealer", env={**os.environ, "FDELEDGER_HOME": str(tmp_path)}) as sealer:
        milestone()
        until(lambda: sealing.latest(ORG))
        story.write()
        bundle = exported(tmp_path)
        sealer.terminate()
        assert sealer.wait(60) == 0

    assert verify(bundle, key()).result == "proved"
    assert not keys.Keyring(ORG).folder.exists()


@pytest.mark.slow
def test_submit_seals_the_run_by_itself():
    run = cli_json("start", TOY, "--router", "patterns")["run"]

    cli("submit", run)

    assert log.inclusion(ORG, run).leaf.split()[2:4] == [b"run", b"5"]
    assert cli_json("verify")["result"] == "proved"


@pytest.mark.slow
def test_gos_sumdb_packages_accept_our_checkpoints_and_proofs():
    if not shutil.which("go") or not Path("/usr/share/gocode/src/golang.org/x/mod").exists():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs golang-go, golang-golang-x-mod-dev and golang-golang-x-crypto-dev")
    notes, streams, claims = [sealing.checkpoint(ORG)], [], []
    for size in range(2, 34):
        streams.append(milestone())
        notes.append(sealing.checkpoint(ORG))
        for stream in streams:
            index, leaf, hashes, note = log.inclusion(ORG, stream)
            claims.append({"Note": note, "Index": index, "Leaf": leaf.decode(), "Hashes": hashes})
        for old, note in enumerate(notes, 1):
            hashes = log.consistency(ORG, old, size)
            claims.append({"Note": notes[-1], "Old": note, "Hashes": hashes})
    included, extended = claims[-40], claims[-10]
    altered = [
        included | {"Leaf": included["Leaf"] + "0"},
        included | {"Note": notes[-1].replace("\n33\n", "\n34\n")},
        extended | {"Old": notes[3]},
    ]
    verifier = key()

    done = subprocess.run(
        ["go", "run", Path(__file__).with_name("interop.go")],
        input=json.dumps([one | {"Key": verifier} for one in claims + altered], default=b64),
        env={**os.environ, "GO111MODULE": "off", "GOPATH": "/usr/share/gocode"},
        capture_output=True,
        text=True,
    )

    assert done.stdout.split() == ["true"] * 1088 + ["false"] * 3, done.stderr
