"""Dramatiq's broker: Postgres, or Redis where `REDIS_URL` is set.

A message only wakes a worker. The ledger says what is due, and workers sweep it, so a message
that is lost or delivered twice does no harm.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from fdeledger.database import connection
from fdeledger.errors import HarnessFault

if TYPE_CHECKING:
    from dramatiq import Broker

# Each is the name of an actor and of its queue.
PLAY, GRADE = "fdeledger_play", "fdeledger_grade"
POLL_SECONDS = 0.25


@contextmanager
def _redis(url: str) -> Iterator["Broker"]:
    import redis
    from dramatiq.brokers.redis import RedisBroker

    try:
        client = redis.Redis.from_url(url, socket_connect_timeout=5, socket_timeout=30)
        client.ping()
    except (redis.RedisError, ValueError) as error:
        raise HarnessFault(
            f"Cannot reach Redis at REDIS_URL: {error} Unset it to use Postgres instead."
        ) from None
    with closing(client):
        yield RedisBroker(client=client, middleware=[])  # type: ignore[no-untyped-call]


@contextmanager
def _postgres() -> Iterator["Broker"]:
    from dramatiq_postgres import PostgresBroker
    from psycopg_pool import ConnectionPool

    # In an outage the pool logs every try. The worker says it once.
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
    ours = connection().info  # so that the pool has the same options, sslmode among them
    with ConnectionPool(
        ours.dsn, kwargs={"password": ours.password}, min_size=0, max_size=4
    ) as pool:
        yield PostgresBroker(
            pool=pool,
            results=False,
            listen=False,
            notify=False,
            poll_interval=POLL_SECONDS,
            middleware=[],
        )


@contextmanager
def connected() -> Iterator["Broker"]:
    """A broker with no middleware: retries and time limits are decided from the ledger."""
    url = os.environ.get("REDIS_URL")
    with _redis(url) if url else _postgres() as broker:
        yield broker


def send(broker: "Broker", actor: str, *arguments: str | None) -> None:
    from dramatiq import Message

    broker.enqueue(Message(actor, actor, arguments, {}, {}))


def wake(org: str, campaign_id: str) -> None:
    """Tell the workers of new work, sooner than their sweep would."""
    try:
        with connected() as broker:
            send(broker, PLAY, org, campaign_id)
    except HarnessFault as fault:
        logging.getLogger(__name__).warning("The workers were not woken. %s", fault)
