"""The connection that the ledger and Django share, and bringing its schema up to date."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import psycopg
from django.apps import apps
from django.conf import settings
from django.db import OperationalError, connections, transaction

from .errors import HarnessFault

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fdeledger.settings")

Connection = psycopg.Connection[tuple[Any, ...]]


class _Direct(threading.local):
    connection: Connection | None = None


_direct = _Direct()


def embedded() -> bool:
    return not os.environ.get("DATABASE_URL")


def _connect_directly() -> Connection:
    given: dict[str, Any] = dict(settings.DATABASES["default"])
    names = {
        "dbname": "NAME",
        "user": "USER",
        "password": "PASSWORD",
        "host": "HOST",
        "port": "PORT",
    }
    options = {ours: given[theirs] for ours, theirs in names.items() if given.get(theirs)}
    options |= given["OPTIONS"]
    del options["server_side_binding"]  # Django's word for what psycopg does anyway
    return psycopg.connect(autocommit=True, client_encoding="UTF8", **options)


def _connect_through_django() -> Connection:
    wrapper = connections["default"]
    wrapper.close()
    wrapper.ensure_connection()
    raw: Connection = wrapper.connection
    return raw


def connection() -> Connection:
    """This thread's connection. Once Django's apps are loaded, it is the one that models use.

    Until then it is a plain one, because Django's backend takes 0.1 s to import.
    """
    raw: Connection | None = connections["default"].connection if apps.ready else _direct.connection
    if raw is not None and not raw.closed:
        return raw
    connect = _connect_through_django if apps.ready else _connect_directly
    try:
        raw = connect()
    except (OperationalError, psycopg.OperationalError) as error:
        if not embedded():
            raise HarnessFault(f"Cannot reach the database at DATABASE_URL: {error}") from error
        from . import postgres

        postgres.start()
        raw = connect()
    if not apps.ready:
        _direct.connection = raw
    return raw


class _Cursors(threading.local):
    database: Connection | None = None
    by_statement: dict[str, psycopg.RawCursor[tuple[Any, ...]]]


_cursors = _Cursors()


def prepared(
    database: Connection, statement: str, values: Sequence[object]
) -> psycopg.RawCursor[tuple[Any, ...]]:
    """Run a statement of the hot path, with `$1` for its first value. Read the result at once.

    A cursor that repeats its statement skips most of psycopg's work, so each has its own.
    """
    if database is not _cursors.database:
        _cursors.database, _cursors.by_statement = database, {}
    cursor = _cursors.by_statement.get(statement)
    if cursor is None:
        cursor = _cursors.by_statement[statement] = psycopg.RawCursor(database)
    return cursor.execute(statement, values, prepare=True, binary=True)


def atomic() -> AbstractContextManager[object]:
    """A transaction that covers appends and models alike."""
    database = connection()
    return transaction.atomic() if apps.ready else database.transaction()


def disconnect() -> None:
    """Close this thread's connection, which ends its leases."""
    connections.close_all()
    if _direct.connection:
        _direct.connection.close()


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
    if not apps.ready:
        disconnect()
        django.setup()
