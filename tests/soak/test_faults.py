"""Single faults, each on purpose: a crash inside a command, a stepping clock, odd bytes."""

import itertools
import os
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from fdeledger.database import connection, disconnect
from fdeledger.engagement.events.contact import MessageExchanged
from fdeledger.engagement.events.run import Measured, Scored
from fdeledger.errors import HarnessFault, Invalid
from fdeledger.ledger import sealing, store
from grading.reexecute import reexecute
from ingest.runs import contacts, lifecycle, workspace
from ingest.runs.session import holding, reading
from reports.bundles.verify import verify
from sandboxes.box import boxes_folder
from sandboxes.routers import patterns
from sandboxes.site import Site
from sandboxes.world import World
from tests.campaigns.support import until
from tests.evidence.support import exported, key
from tests.replay.plays import edit
from tests.support import shell, start

BACKTRACKS = '"(a|aa)+$"'


class Crash(BaseException):
    pass


def command(caller, run, script, key):
    with holding(caller, run) as session:
        ran = workspace.execute(session, workspace.Command(["sh", "-c", script]), key)
        return session.text(ran.stdout.blob)


def crash_in(caller, run, script, key):
    """The command runs to its end, and the process dies before it can record that."""
    really_run = World.run

    def run_and_die(*args):
        really_run(*args)
        raise Crash

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(World, "run", run_and_die)
        with pytest.raises(Crash):
            command(caller, run, script, key)


def events(run, kind):
    return [one.event for one in store.read("default", run) if isinstance(one.event, kind)]


@pytest.mark.parametrize("crashes", [1, 2])
def test_a_command_that_crashed_after_its_questions_still_acts_once(caller, crashes):
    run = start(caller)
    command(caller, run, "echo 0 > n; bin/ask ada hello", "earlier")
    script = "for i in 1 2; do echo $i >> n; mkdir d$i || exit; bin/ask ben burn >&2; done; cat n"
    for _ in range(crashes):
        crash_in(caller, run, script, "k")

    assert command(caller, run, script, "k") == "0\n1\n2\n"
    assert [event.to for event in events(run, MessageExchanged)] == ["ada", "ben", "ben"]


def test_retrying_a_command_never_undoes_what_was_acknowledged_since(caller):
    run, script = start(caller), "echo 1 >> n; bin/ask ben burn >&2; cat n"
    crash_in(caller, run, script, "k")
    with holding(caller, run) as session:
        workspace.write_file(session, "n", "mine\n")

    assert command(caller, run, script, "k") == "mine\n1\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root hands files to another user")
@pytest.mark.parametrize("path", ["workspace", "workspace/system", "workspace/system/bake.py"])
def test_a_crash_while_a_workspace_is_laid_out_leaves_it_writable(caller, path):
    run, chown = start(caller), os.chown

    def die_first(given, *args, **options):
        if str(given).endswith(f"{run}/{path}"):
            raise Crash
        chown(given, *args, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "chown", die_first)
        with pytest.raises(Crash):
            command(caller, run, "true", "k")

    assert command(caller, run, "touch a system/b system/bake.py && echo ok", "k") == "ok\n"


@pytest.mark.slow
def test_a_command_that_outlives_its_lease_leaves_nothing_to_the_next_holder(caller, owner):
    run, backends, lost = start(caller), [], []
    slow = "touch begun; sleep 1; for i in 1 2 3 4 5; do echo stale >> n; sleep 0.1; done"

    def lose_the_connection():
        backends.append(connection().info.backend_pid)
        try:
            command(caller, run, slow, "first")
        except psycopg.OperationalError as error:
            lost.append(error)
        disconnect()

    stale = threading.Thread(target=lose_the_connection)
    stale.start()
    until((Site.of_run(run).root / "workspace/begun").exists)
    owner.execute("SELECT pg_terminate_backend(%s)", backends)
    said = command(caller, run, "echo mine >> n; sleep 1.5; cat n", "second")
    stale.join()

    assert lost
    assert said == "mine\n"


@pytest.mark.parametrize("pattern", [BACKTRACKS, f'"spare"], "requires": [{BACKTRACKS}'])
def test_a_pattern_that_never_ends_is_stopped_and_charges_nothing(
    caller, case_folder, monkeypatch, pattern
):
    monkeypatch.setattr(patterns, "MATCHING_SECONDS", 0.2)
    edit(case_folder / "npcs.json", '"spare", "burn"', pattern)
    run = start(caller, case_folder)

    with holding(caller, run) as session:
        with pytest.raises(HarnessFault, match="Nothing was charged") as refusal:
            contacts.ask(session, "ben", "spare " + "a" * 80 + "!")
        assert session.run.contacts == []
        assert "(a|aa)" in session.text(session.run.faults[0].cause)
        assert "(a|aa)" not in str(refusal.value)
        assert "spare loaves" in contacts.ask(session, "ben", "spare a").answer


def test_many_slow_patterns_share_one_allowance(caller, case_folder, monkeypatch):
    monkeypatch.setattr(patterns, "MATCHING_SECONDS", 0.2)
    edit(case_folder / "npcs.json", '"spare", "burn"', ", ".join([BACKTRACKS] * 5000))

    with holding(caller, start(caller, case_folder)) as session:
        began = time.thread_time()
        with pytest.raises(HarnessFault):
            contacts.ask(session, "ben", "a" * 22 + "!")
        assert time.thread_time() - began < 5


def test_a_strangers_pattern_cannot_hang_reexecution(caller, case_folder, monkeypatch):
    monkeypatch.setattr(patterns, "MATCHING_SECONDS", 0.2)
    edit(case_folder / "npcs.json", '"spare", "burn"', BACKTRACKS)
    run = start(caller, case_folder)
    with pytest.MonkeyPatch.context() as forger, holding(caller, run) as session:
        forger.setattr(patterns, "route", lambda *_: ())
        contacts.ask(session, "ben", "a" * 80 + "!")

    with reading(caller.org, run) as journal:
        found = reexecute(list(store.read(caller.org, run)), journal.fetch)

    assert found.verdict == "unavailable"
    assert "ran past" in found.detail


@pytest.mark.parametrize(
    "pattern", ["((a{999}){999}){999}", "a{999999999}", "(" * 40 + "a" + ")+" * 40, "(?x)a{9 9}"]
)
def test_a_pattern_that_would_fill_memory_is_refused(caller, case_folder, pattern):
    edit(case_folder / "npcs.json", '"burn"', f'"{pattern}"')

    with pytest.raises(Invalid, match=r"triggers\[1\]: .*(repeats too much|verbose)"):
        start(caller, case_folder)


def test_order_does_not_rest_on_the_clock(caller, tmp_path, monkeypatch):
    noon = datetime(2030, 1, 1, 12, tzinfo=UTC)
    times = itertools.chain([noon] * 20, (noon - timedelta(hours=n) for n in itertools.count(1)))

    class Stepping(datetime):
        @classmethod
        def now(cls, tz=None):
            return next(times)

    monkeypatch.setattr(store, "datetime", Stepping)
    run = start(caller)
    with holding(caller, run) as session:
        for hours in range(1, 25):
            contacts.wait(session, hours)
        lifecycle.submit(session)

    records = list(store.read(caller.org, run))
    assert records[19].at == records[0].at > records[-1].at
    assert [record.event.hours for record in records[2:26]] == list(range(1, 25))
    assert verify(exported(tmp_path, subject=run), key()).result == "proved"
    assert verify(key=key()).result == "proved"


def test_numbers_that_a_database_would_rewrite_are_stored_as_hashed(
    caller, case_folder, owner, tmp_path
):
    result = "dict(kpi=-0.0, kpi_baseline=1e-320, kpi_oracle=1.0, bb=1.0, a=-0.0)"
    (case_folder / "grader.py").write_text(f"def grade(*args, **more):\n    return {result}\n")
    run = start(caller, case_folder)
    with holding(caller, run) as session:
        lifecycle.submit(session)
        [measured] = events(run, Measured)
        assert session.blob(measured.detail) == b'{"bb": 1.0, "a": -0.0}'

    [(body,)] = owner.execute("SELECT body FROM ledger_event WHERE type = 'run.measured.v1'")
    assert b'"kpi":-0.0,' in body
    assert verify(exported(tmp_path, subject=run), key()).result == "proved"


def test_a_file_name_that_is_not_unicode_survives_a_rebuild_grading_and_export(caller, tmp_path):
    run, name = start(caller), "\"system/$(printf '\\274%%41')\""
    with holding(caller, run) as session:
        shell(session, f"printf 'a\\0b' > {name}")
    Site.of_run(run).remove()

    with holding(caller, run) as session:
        assert shell(session, f"cat {name}").stdout == "a\0b"
        lifecycle.submit(session)
    sealing.seal_pending(caller.org)

    assert not events(run, Scored)[0].result.incidents
    assert verify(exported(tmp_path, "full", run), key(), execute=True).result == "proved"


def test_a_killed_gradings_files_are_cleared_and_a_live_ones_are_not():
    killed = "from sandboxes.site import Site\nwith Site.temporary() as site:\n"
    killed += "    (site.folder('workspace') / 'a').touch()\n    import os; os._exit(9)"

    with Site.temporary() as live:
        subprocess.run([sys.executable, "-c", killed], check=False)
        assert len(list(boxes_folder("temporary").iterdir())) == 2
        with Site.temporary() as new:
            assert set(boxes_folder("temporary").iterdir()) == {live.root, new.root}
