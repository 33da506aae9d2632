"""Checking that this machine can run engagements."""

import sys
from collections.abc import Callable

import click

from fdeledger import database
from fdeledger.errors import FdeError, HarnessFault
from fdeledger.home import home
from fdeledger.terminal import emit, json_option
from sandboxes.backends import backend
from sandboxes.box import require_room
from sandboxes.case import library_case, library_ids


def _home() -> str:
    require_room()
    return str(home())


def _database() -> str:
    database.prepare()
    connection = database.connection()
    [(version, fsync, commit, owns)] = connection.execute(
        "SELECT current_setting('server_version'), current_setting('fsync'),"
        " current_setting('synchronous_commit'), pg_has_role(relowner, 'USAGE')"
        " FROM pg_class WHERE oid = 'ledger_event'::regclass"
    )
    if "off" in (fsync, commit):
        raise HarnessFault("A crash could lose events. Turn fsync and synchronous_commit on.")
    found = (
        f"Postgres {version.split()[0]}, {'embedded' if database.embedded() else 'DATABASE_URL'}"
    )
    if owns:
        found += "; this role owns the ledger, so in production use another (DATABASE_OWNER_URL)"
    return found


def _sandbox() -> str:
    return f"{backend().name}, Python {backend().python()}"


def _library() -> str:
    cases = [library_case(case_id) for case_id in library_ids()]
    return f"{len(cases)} cases, {sum(len(case.variants) for case in cases)} tasks"


CHECKS: dict[str, Callable[[], str]] = {
    "home": _home,
    "database": _database,
    "sandbox": _sandbox,
    "library": _library,
}


@click.command()
@json_option
def doctor() -> None:
    """Check the home folder, the database, the sandbox and the case library."""
    results, lines = [], []
    for name, check in CHECKS.items():
        try:
            ok, detail = True, check()
        except FdeError as error:
            ok, detail = False, str(error)
        results.append({"check": name, "ok": ok, "detail": detail})
        lines.append(f"{'ok' if ok else 'FAILED':<7}{name:<10}{detail}")
    emit(results, "\n".join(lines))
    sys.exit(0 if all(result["ok"] for result in results) else 1)


@click.command()
@json_option
def stop() -> None:
    """Stop the embedded Postgres. The next command starts it again."""
    from fdeledger import postgres

    stopped = postgres.stop()
    emit(
        {"stopped": stopped},
        f"The embedded Postgres {'has stopped' if stopped else 'is not running'}.",
    )
