"""A home on a small file system of its own, which fills up."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import httpx
import pytest

from fdeledger import postgres
from fdeledger.errors import HarnessFault
from fdeledger.home import runtime_path
from grading import explain
from ingest.runs import lifecycle, workspace
from ingest.runs.session import holding
from sandboxes.box import MIN_FREE_BYTES
from sandboxes.snapshot import wipe
from tests.service.support import API, serving
from tests.support import TOY, cli, cli_json, shell, start

pytestmark = pytest.mark.slow
FULL = "No space left on device"
MIB = 2**20


class Disk:
    """It is filled by shrinking it, which takes no memory."""

    def __init__(self, folder):
        self.folder = folder

    def fill(self, but=0):
        size = max(1, shutil.disk_usage(self.folder).used + but)  # 0 would mean no limit
        subprocess.run(["mount", "-o", f"remount,size={size}", self.folder], check=True)

    def free(self):
        self.fill(but=1024 * MIB)


@pytest.fixture
def disk(monkeypatch):
    folder = Path(tempfile.mkdtemp(prefix="fde-disk-"))
    mount = ["mount", "-t", "tmpfs", "-o", "size=1g,mode=711", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        folder.rmdir()
        pytest.skip("this user cannot mount a tmpfs")
    disk = Disk(folder)
    try:
        with monkeypatch.context() as patch:
            patch.setenv("FDELEDGER_HOME", str(folder / "home"))
            yield disk
            disk.free()
            postgres.stop()
            wipe(runtime_path())
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
        folder.rmdir()


def refused(*args, **options):
    done = cli(*args, check=False, **options)
    assert done.returncode != 0, done.stdout
    assert FULL in done.stderr, done.stderr


def test_a_first_start_on_a_full_disk_says_so_and_can_be_repeated(disk):
    for room in (0, MIB, 30 * MIB):
        disk.fill(but=room)
        refused("start", TOY)
    disk.free()

    assert cli_json("ask", cli_json("start", TOY)["run"], "ben", "burn")["answer"]


def test_commands_name_a_full_disk_and_lose_nothing(disk):
    run = cli_json("start", TOY, "--seed", 0)["run"]
    cli("exec", run, "--", "sh", "-c", "bin/ask ben burn; echo kept > a")
    cli("export", run, "-o", bundle := disk.folder / "run.zip")
    before, exported = cli("events", run).stdout, bundle.read_bytes()

    disk.fill()
    refused("exec", run, "--", "sh", "-c", "echo lost > a")
    refused("export", run, "-o", bundle)
    cli("stop", check=False)
    disk.fill()
    refused("submit", run)
    disk.free()

    assert bundle.read_bytes() == exported
    assert cli("events", run).stdout.startswith(before)
    assert cli("exec", run, "--", "cat", "a").stdout == "kept\n"
    assert cli_json("submit", run)["score"] == -0.01
    cli("verify")


def test_the_service_outlasts_its_databases_full_disk(disk):
    run = cli_json("start", TOY, "--seed", 0)["run"]
    secret = cli_json("tokens", "issue", "tester", "--run", run)["secret"]
    files = {f"runs/{run}/files/{name}": os.urandom(6 * MIB) for name in "abcdef"}
    headers = {"Authorization": f"Bearer {secret}"}

    with (
        serving("--web-only") as server,
        httpx.Client(base_url=server.url + API, headers=headers, timeout=120) as web,
    ):

        def put(path):
            return web.put(path, content=files[path], headers={"Idempotency-Key": path})

        disk.fill(but=24 * MIB)
        replies = {path: put(path) for path in files}
        failed = [path for path in files if not replies[path].is_success]
        assert {replies[path].status_code for path in failed} == {503}
        assert any("disk is full" in replies[path].text for path in failed)
        disk.free()

        assert all(put(path).is_success for path in failed)
        assert all(web.get(path).content == content for path, content in files.items())
    assert cli("events", run).stdout.count("system.changed") == 1 + len(files)
    cli("verify")


def test_a_disk_that_fills_under_a_delivery_is_never_its_score(caller, disk):
    scratch = f"open('/tmp/scratch', 'wb').write(bytes({MIN_FREE_BYTES + 16 * MIB}))\n"
    sound = "def plan(order):\n    return [order['loaves'] + 3, False]\n"
    with holding(caller, start(caller)) as session:
        workspace.write_file(session, "system/bake.py", scratch + sound)
        disk.fill(but=MIN_FREE_BYTES + 8 * MIB)
        with pytest.raises(HarnessFault, match=FULL):
            lifecycle.submit(session)
        assert explain.result(session)["score"] is None

        disk.free()
        lifecycle.submit(session)
        assert explain.result(session)["score"] == 0.75


def test_a_command_that_finds_the_disk_full_is_not_recorded_as_done(caller, disk):
    with holding(caller, start(caller)) as session:
        shell(session, "echo kept > a")
        disk.fill(but=MIN_FREE_BYTES + 8 * MIB)
        with pytest.raises(HarnessFault, match=FULL):
            shell(session, f"echo lost > a; head -c {16 * MIB} /dev/zero > b")

        disk.free()
        assert shell(session, "cat a; ls b").stdout == "kept\n"
