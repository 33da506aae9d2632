"""Evidence holds on another machine: platform, locale, Python and database cluster."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fdeledger import postgres
from fdeledger.ledger import sealing
from fdeledger.ledger.keys import Keyring
from reports.bundles.verify import verify
from tests.evidence.support import CAMPAIGN, ORG, exported, key
from tests.support import cli, cli_json

ROOT = Path(__file__).parents[2]
UV = os.environ.get("UV", ROOT / ".tools/bin/uv")
# A module that is None cannot be imported.
WITHOUT_A_SERVER = """
import sys
sys.modules.update(dict.fromkeys(
    "django psycopg docker psutil litellm fcntl pwd grp resource termios tty pty".split()
))
sys.addaudithook(lambda event, _: event.startswith("socket.") and sys.exit(event))
from fdeledger.cli import main
main()
"""


def run(*args, **options):
    done = subprocess.run(args, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def scores(python, bundle, *options, **env):
    command = [python, "-c", WITHOUT_A_SERVER, "verify", bundle, "--key", key(), "--json", *options]
    home = bundle.with_name("no-home")
    said = run(*command, cwd=bundle.parent, env={**os.environ, "FDELEDGER_HOME": str(home), **env})
    assert not home.exists()
    return json.loads(said)["runs"]


def test_a_bundle_verifies_with_no_django_database_network_or_unix(sealed, tmp_path):
    bundle = exported(tmp_path, "full")
    (kept := tmp_path / "kept").write_text(sealing.latest(ORG), "utf-8")
    elsewhere = {"TZ": "XYZ-13:45", "LC_ALL": "POSIX", "PYTHONUTF8": "0", "PYTHONHASHSEED": "9"}

    found = scores(sys.executable, bundle, "--since", kept, **elsewhere)

    assert found == [one.model_dump() for one in verify(bundle).runs]


@pytest.mark.slow
def test_another_python_and_locale_give_the_same_scores(sealed, tmp_path):
    if not (other := os.environ.get("FDELEDGER_OTHER_PYTHON")):
        pytest.skip("set FDELEDGER_OTHER_PYTHON to a Python of another version")
    assert run(other, "-V").split()[1].split(".")[:2] != list(map(str, sys.version_info[:2]))
    run(UV, "venv", "--python", other, tmp_path / "env")
    pins = run(UV, "export", "--frozen", "--no-hashes", "--no-emit-project", cwd=ROOT)
    install = [UV, "pip", "install", "--python", tmp_path / "env", "--constraint", "-"]
    run(*install, "click", "cryptography", "pydantic", input=pins)
    run("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", tmp_path / "tr_TR")
    turkish = {"LOCPATH": str(tmp_path), "LC_ALL": "tr_TR", "TZ": "XYZ+11"}
    bundle = exported(tmp_path, "full")

    found = scores(tmp_path / "env/bin/python", bundle, PYTHONPATH=str(ROOT), **turkish)

    assert found == [one.model_dump() for one in verify(bundle).runs]


@pytest.mark.slow
@pytest.mark.parametrize(
    "platform", ["aarch64-apple-darwin", "x86_64-apple-darwin", "x86_64-pc-windows-msvc"]
)
def test_the_lock_resolves_to_wheels_on(platform):
    options = ["--frozen", "--dry-run", "--no-dev", "--no-install-project", "--no-build"]

    run(UV, "sync", *options, "--python-platform", platform, cwd=ROOT)


@pytest.mark.slow
def test_a_dump_restored_into_a_new_cluster_verifies_and_seals_on(sealed, tmp_path, monkeypatch):
    kept, trusted, programs = tmp_path / "kept", key(), postgres.binaries()
    kept.write_text(sealing.latest(ORG), "utf-8")
    before = cli_json("verify", "--since", kept)
    run(programs / "pg_dump", "-Fc", "-f", tmp_path / "dump", os.environ["DATABASE_OWNER_URL"])
    keys = Keyring(ORG).folder

    with monkeypatch.context() as patch:
        patch.setenv("FDELEDGER_HOME", str(tmp_path / "new"))
        for name in ("TZ", "PGTZ"):
            patch.setenv(name, "XYZ-13:45")
        patch.delenv("DATABASE_URL")
        try:
            postgres.start()
            owner_url = postgres.url(postgres.OWNER)
            run(programs / "pg_restore", "--exit-on-error", "-d", owner_url, tmp_path / "dump")

            assert cli("verify", check=False).returncode == 2
            assert cli_json("verify", "--key", trusted, "--since", kept) == before
            shutil.copytree(keys, tmp_path / "new/keys")
            cli("export", CAMPAIGN, "-o", tmp_path / "b.zip")
            cli("verify", tmp_path / "b.zip", "--key", trusted, "--since", kept)
        finally:
            postgres.stop()
