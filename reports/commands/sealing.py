"""The log's key, its checkpoints, and the sealer as a service."""

import logging
import signal
import threading

import click

from fdeledger import logs, terminal
from fdeledger.ledger import sealing
from fdeledger.terminal import emit, json_option
from fdeledger.tlog.notes import Checkpoint, b64


@click.command()
@click.option("--rotate", is_flag=True, help="Hand over to a new key, and destroy the old one.")
@click.option(
    "--restart",
    is_flag=True,
    help="After a lost key or lost data: go on under a new key that the old does not vouch for.",
)
@json_option
def key(rotate: bool, restart: bool) -> None:
    """Print the verifier key. It is public: give it to whoever is to check your evidence."""
    if rotate and restart:
        raise click.UsageError("Give --rotate or --restart, not both.")
    action = sealing.rotate if rotate else sealing.restart if restart else sealing.verifier_key
    verifier = action(terminal.organisation())
    emit({"key": verifier}, verifier)
    if restart:
        terminal.hint("Give this key to all who hold the old one. `verify` shows them the break.")


@click.command()
@json_option
def checkpoint() -> None:
    """Seal every stream as it stands, and print the signed note. It discloses only a count."""
    note = sealing.checkpoint(terminal.organisation())
    origin, size, root = Checkpoint.of(note)
    described = {"checkpoint": note, "origin": origin, "size": size, "root": b64(root)}
    # Bytes, since the note must be UTF-8 whatever the terminal's encoding is.
    if terminal.wants_json():
        emit(described, "")
    else:
        click.echo(note.encode(), nl=False)


@click.command()
def sealer() -> None:
    """Seal what is started, finished or amended, in every organisation, until stopped."""
    logs.configure()
    terminal.organisation()
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    logging.getLogger(__name__).info("The sealer is ready")
    sealing.keep_sealing(stop)
