"""The milestones that a consumer has yet to act on."""

from typing import Literal, NamedTuple

from ..database import connection

Consumer = Literal["seal", "project"]


class Milestone(NamedTuple):
    org: str
    stream: str
    seq: int


def take(consumer: Consumer, org: str | None = None, limit: int = 1000) -> list[Milestone]:
    """Remove pending milestones and return them, each stream's in order.

    Call it in the transaction that acts on them: if that fails, they are pending again.
    """
    rows = connection().execute(
        "DELETE FROM ledger_outbox WHERE ctid = ANY(ARRAY("
        " SELECT ctid FROM ledger_outbox"
        " WHERE consumer = %(consumer)s AND (%(org)s::text IS NULL OR org = %(org)s)"
        " ORDER BY org, stream, seq LIMIT %(limit)s FOR UPDATE SKIP LOCKED))"
        " RETURNING org, stream, seq",
        {"consumer": consumer, "org": org, "limit": limit},
    )
    return sorted(Milestone(*row) for row in rows)


def waiting(consumer: Consumer, org: str) -> set[Milestone]:
    rows = connection().execute(
        "SELECT org, stream, seq FROM ledger_outbox WHERE consumer = %s AND org = %s",
        [consumer, org],
    )
    return set(map(Milestone._make, rows))
