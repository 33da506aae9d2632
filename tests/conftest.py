"""Every test process has a home and a real Postgres of its own. Every test gets a new database."""

import itertools
import os
import shutil
import tempfile
from pathlib import Path

import pytest

# Set before Django reads its settings. A developer's own ledger is never touched.
HOME = Path(tempfile.mkdtemp(prefix="fde-test-"))
HOME.chmod(0o711)
os.environ["FDELEDGER_HOME"] = str(HOME)
os.environ["DJANGO_SETTINGS_MODULE"] = "fdeledger.settings"
for name in ("DATABASE_URL", "DATABASE_OWNER_URL", "FDELEDGER_ORG", "REDIS_URL"):
    os.environ.pop(name, None)

import django  # noqa: E402
import psycopg  # noqa: E402
from django.db import connections  # noqa: E402

from fdeledger import database as our_database  # noqa: E402
from fdeledger import home, postgres  # noqa: E402
from ingest.runs.session import Caller  # noqa: E402
from sandboxes.snapshot import wipe  # noqa: E402
from tests import support  # noqa: E402

django.setup()
_numbers = itertools.count()


def pytest_unconfigure():
    os.environ["FDELEDGER_HOME"] = str(HOME)
    postgres.stop()
    wipe(home.runtime_path())
    wipe(HOME)


@pytest.fixture(scope="session")
def template():
    our_database.prepare()
    connections.close_all()
    return postgres.DATABASE


@pytest.fixture
def database(template, monkeypatch):
    """A fresh ledger, for this process and for the commands that it starts. Gives its name."""
    name = f"test_{next(_numbers)}"
    server = postgres.url(postgres.OWNER, "postgres")
    with psycopg.connect(server, autocommit=True) as owner:
        owner.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    monkeypatch.setenv("DATABASE_URL", postgres.url(database=name))
    monkeypatch.setenv("DATABASE_OWNER_URL", postgres.url(postgres.OWNER, name))
    connections.close_all()
    monkeypatch.setitem(connections.settings["default"], "NAME", name)
    yield name
    connections.close_all()
    # The sealer's key and last checkpoint belong to the ledger that has just gone.
    shutil.rmtree(HOME / "keys", ignore_errors=True)
    with psycopg.connect(server, autocommit=True) as owner:
        owner.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def owner(database):
    """A connection as the tables' owner, who can switch the triggers off and tamper."""
    with psycopg.connect(os.environ["DATABASE_OWNER_URL"], autocommit=True) as connection:
        yield connection


@pytest.fixture
def caller(database):
    return Caller("default", "test")


@pytest.fixture
def shared():
    """The outside test data, which lies beside the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{folder} is absent")
    return folder


@pytest.fixture
def case_folder(tmp_path):
    """A copy of the small test case, free to change."""
    return Path(shutil.copytree(support.TOY, tmp_path / support.TOY.name))
