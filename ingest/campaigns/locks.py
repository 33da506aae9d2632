"""Beside the ledger's leases: holding a name together with others, and seeing what is held."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import psycopg

from fdeledger.database import connection

# pg_locks shows a 64-bit advisory key as two halves.
_HELD = """
SELECT name FROM unnest(%b::text[]) AS name WHERE hashtextextended(name, 0) IN (
    SELECT classid::bigint << 32 | objid::bigint FROM pg_locks
    WHERE locktype = 'advisory' AND objsubid = 1 AND granted
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
"""


def share(name: str) -> None:
    """Hold a name, with any others who share it, for as long as this thread's connection lives."""
    connection().execute("SELECT pg_advisory_lock_shared(hashtextextended(%s, 0))", [name])


@contextmanager
def sharing(name: str) -> Iterator[None]:
    """Keep anyone from taking this name's lease meanwhile."""
    database = connection()
    share(name)
    try:
        yield
    finally:
        with suppress(psycopg.OperationalError):
            database.execute("SELECT pg_advisory_unlock_shared(hashtextextended(%s, 0))", [name])


def held(names: Iterable[str]) -> set[str]:
    """Those of these names that a live process holds."""
    return {name for (name,) in connection().execute(_HELD, [list(names)])}


def lapse_with_host() -> None:
    """Have Postgres end this connection's leases within a minute if this machine vanishes."""
    connection().execute(
        "SELECT set_config('tcp_keepalives_idle', '30', false),"
        " set_config('tcp_keepalives_interval', '10', false),"
        " set_config('tcp_keepalives_count', '3', false)"
    )
