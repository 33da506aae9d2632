"""The connection that the ledger and Django share, and bringing its schema up to date."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import psycopg
from django.conf import settings
from django.db import OperationalError, connections

from .errors import HarnessFault

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fdeledger.settings")


def embedded() -> bool:
    return not os.environ.get("DATABASE_URL")


def connection() -> psycopg.Connection[tuple[Any, ...]]:
    """This thread's connection. It is Django's own, so `transaction.atomic` covers appends."""
    wrapper = connections["default"]
    if wrapper.connection is None or wrapper.connection.closed:
        wrapper.close()
        try:
            wrapper.ensure_connection()
        except OperationalError as error:
            if not embedded():
                raise HarnessFault(f"Cannot reach the database at DATABASE_URL: {error}") from error
            from . import postgres

            postgres.start()
            wrapper.ensure_connection()
    raw: psycopg.Connection[tuple[Any, ...]] = wrapper.connection
    return raw


def owner_url() -> str:
    """The role that owns the tables: for migrations and erasures, never for serving."""
    if embedded():
        from . import postgres

        return postgres.url(postgres.OWNER)
    return os.environ.get("DATABASE_OWNER_URL") or os.environ["DATABASE_URL"]


def _our_migrations() -> set[tuple[str, str]]:
    """Found on disk, because loading Django's apps would slow every command."""
    found = set()
    for app in settings.OUR_APPS:
        spec = find_spec(app)
        assert spec
        assert spec.origin
        files = Path(spec.origin).parent.glob("migrations/0*.py")
        found |= {(app.rpartition(".")[2], file.stem) for file in files}
    return found


def _up_to_date() -> bool:
    try:
        applied = set(connection().execute("SELECT app, name FROM django_migrations"))
    except (psycopg.errors.UndefinedTable, psycopg.errors.InsufficientPrivilege):
        return False
    return _our_migrations() <= applied


def prepare() -> None:
    """Start the embedded server if it is needed, and apply any new migrations."""
    if _up_to_date():
        return
    service = connection().info.user
    done = subprocess.run(
        [sys.executable, "-P", "-m", "fdeledger.migrate", service],
        env={**os.environ, "DATABASE_URL": owner_url()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n\n")[2].splitlines()[-3:]
        raise HarnessFault(
            "Could not update the database's tables. If the service's role does not own them, "
            "set DATABASE_OWNER_URL.\n" + "\n".join(cause)
        )


def setup_django() -> None:
    """`prepare`, and load Django's apps: for code that uses models, views or templates."""
    import django

    prepare()
    django.setup()
