"""A worker for every campaign, as a service."""

import signal
import threading

import click

from fdeledger import database, logs
from sandboxes.backends import backend

concurrency_option = click.option(
    "--concurrency",
    type=click.IntRange(1, 64),
    default=4,
    show_default=True,
    envvar="FDELEDGER_CONCURRENCY",
    help="Runs to play at a time.",
)


@click.command()
@concurrency_option
def worker(concurrency: int) -> None:
    """Play and grade runs, and keep deadlines, until stopped.

    Start as many as you like, on any machines that reach DATABASE_URL.
    """
    from ..campaigns.worker import Worker, logger

    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    logs.configure()
    database.prepare()
    backend()
    with Worker(concurrency).running():
        logger.info("The worker is ready")
        stop.wait()
