"""The right to write to a stream, held by one connection at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from ..database import connection, prepared
from ..errors import Conflict
from .store import Connection

_TRY, _WAIT, _RELEASE = (
    f"SELECT {function}(hashtextextended($1, 0))"
    for function in ("pg_try_advisory_lock", "pg_advisory_lock", "pg_advisory_unlock")
)


class Busy(Conflict):
    code = "busy"


@contextmanager
def lease(stream: str, wait_seconds: float = 30) -> Iterator[Connection]:
    """Hold a stream, and give the connection to append on.

    The lease is an advisory lock, so it ends the moment its holder or its connection dies. A
    stale holder cannot write: its connection is the one that is gone.
    """
    database = connection()
    if prepared(database, _TRY, [stream]).fetchone() != (True,):
        try:
            with database.transaction():
                limit = f"{max(1, round(wait_seconds * 1000))}ms"
                database.execute("SELECT set_config('lock_timeout', %s, true)", [limit])
                prepared(database, _WAIT, [stream])
        except psycopg.errors.LockNotAvailable:
            raise Busy(f"{stream} is busy with another command. Try again when it ends.") from None
    try:
        yield database
    finally:
        with suppress(psycopg.OperationalError):
            prepared(database, _RELEASE, [stream])
