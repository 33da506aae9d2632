"""Playing a run by hand."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

import click

from fdeledger import terminal
from fdeledger.engagement.base import LEVELS, Level
from fdeledger.engagement.events.run import Claim, RunStarted
from fdeledger.engagement.terms import Participant, RouterKind
from fdeledger.errors import FdeError, unknown
from fdeledger.ledger import sealing, store
from fdeledger.terminal import emit, json_option
from grading import explain
from sandboxes import routers
from sandboxes.case import Case, library_ids
from sandboxes.opening import Terms
from sandboxes.world import DEFAULT_COMMAND_SECONDS, Command

from ..runs import contacts, lifecycle, view, wording, workspace
from ..runs.session import Caller, Session, holding, reading

key_option = click.option("--key", help="An idempotency key: a retry with the same one acts once.")
run_argument = click.argument("run")


def local_caller() -> Caller:
    """Whoever is at this terminal, with the database ready."""
    return Caller(terminal.organisation(), terminal.actor())


def named_case(name: str) -> Case:
    """A folder, one of the organisation's own cases, or the library's."""
    if name not in library_ids() and Path(name).is_dir():
        return Case.from_folder(Path(name))
    from .. import own_cases  # it brings admission, which no other command here needs

    return own_cases.find(terminal.organisation(), name)


def _seal(org: str) -> None:
    """The run is recorded whether or not this works, so a refusal is only a warning."""
    try:
        sealing.seal_pending(org)
    except FdeError as error:
        click.echo(terminal.inert(f"Recorded, but not sealed. {error}"), err=True)


@contextmanager
def _session(run: str) -> Iterator[Session]:
    caller = local_caller()
    with holding(caller, store.resolve(caller.org, "run", run, RunStarted)) as session:
        yield session


@click.command()
@click.argument("case")
@click.option("--variant", help="Default: the case's first.")
@click.option("--level", type=str.upper, default="L3", metavar="L0|L1|L2|L3", show_default=True)
@click.option(
    "--seed", type=click.IntRange(0), help="Default: random. 0 is the variant as written."
)
@click.option("--agent", default="manual", help="The name that results go under.")
@click.option("--router", type=click.Choice(get_args(RouterKind)), help="Default: the case's.")
@key_option
@json_option
def start(
    case: str,
    variant: str | None,
    level: Level,
    seed: int | None,
    agent: str,
    router: RouterKind | None,
    key: str | None,
) -> None:
    """Start a run of CASE: a library id, one of your own, or a folder."""
    if level not in LEVELS:
        raise unknown("level", level, LEVELS)
    opened = named_case(case)
    terms = Terms(
        Participant(name=agent),
        variant or next(iter(opened.variants)),
        level,
        str(secrets.randbits(128) if seed is None else seed),
        routers.choose(router) if router else None,
    )
    caller = local_caller()
    run = lifecycle.start(caller, opened, terms, key=key)
    _seal(caller.org)
    emit({"run": run}, run)
    terminal.hint(f"Read the brief with: fdeledger exec {run[:8]} -- cat TASK.md")


@click.command()
@run_argument
@json_option
def who(run: str) -> None:
    """List the customer's people."""
    org = terminal.organisation()
    with reading(org, store.resolve(org, "run", run, RunStarted)) as journal:
        shown = view.directory(journal)
    emit(shown, wording.directory(shown))


@click.command()
@run_argument
@click.argument("person")
@click.argument("text", nargs=-1, required=True)
@key_option
@json_option
def ask(run: str, person: str, text: tuple[str, ...], key: str | None) -> None:
    """Put a question to PERSON."""
    with _session(run) as session:
        shown = contacts.ask(session, person, " ".join(text), key)
    emit(shown, wording.answer(shown))


@click.command()
@run_argument
@json_option
def inbox(run: str) -> None:
    """Read the messages that have arrived."""
    with _session(run) as session:
        shown = contacts.read_inbox(session)
    emit(shown, wording.inbox(shown))


@click.command(context_settings={"ignore_unknown_options": True})
@run_argument
@click.argument("hours")
@key_option
@json_option
def wait(run: str, hours: str, key: str | None) -> None:
    """Let HOURS pass on the customer's calendar: 6, 6h or 2d, up to 14 days."""
    with _session(run) as session:
        shown = contacts.wait(session, wording.hours(hours), key)
    emit(shown, wording.now(shown))


@click.command()
@run_argument
@key_option
@json_option
def trial(run: str, key: str | None) -> None:
    """Run a trial of the system as it stands."""
    with _session(run) as session:
        shown = contacts.trial(session, key)
    emit(shown, shown.feedback)


class _Echo:
    """Passes output on as it comes. A reader that has gone does not stop the record."""

    def __init__(self) -> None:
        self.used = False

    def __call__(self, stream: int, chunk: bytes) -> None:
        self.used = True
        target = sys.stdout if stream == 1 else sys.stderr
        try:
            target.buffer.write(chunk)
            target.buffer.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), target.fileno())


@click.command("exec")
@run_argument
@click.argument("command", nargs=-1, required=True)
@click.option(
    "--timeout",
    type=click.FloatRange(0, workspace.MAX_COMMAND_SECONDS, min_open=True),
    default=DEFAULT_COMMAND_SECONDS,
    show_default=True,
    help="Seconds.",
)
@key_option
@json_option
def execute(run: str, command: tuple[str, ...], timeout: float, key: str | None) -> None:
    """Run a command in the workspace: fdeledger exec RUN -- COMMAND..."""
    echo = None if terminal.wants_json() else _Echo()
    stdin = sys.stdin.fileno() if sys.stdin else b""
    with _session(run) as session:
        ran = workspace.execute(session, Command(command, stdin, timeout, echo), key)
        shown = view.ran(session, ran)
        if echo and not echo.used:  # a retry, answered from the record
            echo(1, view.output_bytes(session, ran.stdout))
            echo(2, view.output_bytes(session, ran.stderr))
    if not echo:
        emit(shown, "")
    elif shown.notice:
        click.echo(terminal.inert(f"fdeledger: {shown.notice}"), err=True)
    sys.exit(ran.status)


@click.command()
@run_argument
@click.option(
    "--claim",
    type=click.Choice(["done", "partial", "handed-back"]),
    default="done",
    show_default=True,
    help="Your own account of the work. It never changes the score.",
)
@click.option("--note", help="Last words to the customer.")
@key_option
@json_option
def submit(run: str, claim: str, note: str | None, key: str | None) -> None:
    """Hand over the work and have it graded."""
    claims: dict[str, Claim] = {"done": "done", "partial": "partial", "handed-back": "handed_back"}
    with _session(run) as session:
        try:
            lifecycle.submit(session, claims[claim], note, key)
        finally:
            _seal(session.caller.org)
        emit(explain.result(session), "\n".join(explain.lines(session)))
