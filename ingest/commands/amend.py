"""Grading again and erasing: the two recorded ways to amend a finished run."""

from pathlib import Path
from typing import IO

import click

from fdeledger import terminal
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.run import RunStarted
from fdeledger.errors import NotFound
from fdeledger.ledger import sealing, store
from fdeledger.terminal import emit, json_option
from grading.commands.replay import read_policy
from sandboxes.case import Case

from .. import amendments
from ..runs.session import Caller
from .engage import named_case

MAX_SOUGHT_BYTES = 2**20


def _runs(org: str, name: str, case: Case | None) -> list[str]:
    stream = store.resolve(org, "run or campaign", name, RunStarted, CampaignRegistered)
    if isinstance(next(store.read(org, stream)).event, RunStarted):
        return [stream]
    if runs := amendments.scored_runs(org, stream, case):
        return runs
    raise NotFound(f"Campaign {stream} has no scored runs{f' of {case.id}' if case else ''}.")


@click.command()
@click.argument("names", metavar="RUN|CAMPAIGN...", nargs=-1, required=True)
@click.option("--reason", required=True, help="Why. It is recorded with the new score.")
@click.option("--case", help="The fixed case: a folder or a library id.")
@click.option("--policy", type=click.Path(path_type=Path), help="A new scoring policy.")
@json_option
def regrade(names: tuple[str, ...], reason: str, case: str | None, policy: Path | None) -> None:
    """Grade runs again, by a fixed grader or under a new policy. The first score stays."""
    fixed, rules = named_case(case) if case else None, read_policy(policy) if policy else None
    caller = Caller(terminal.organisation(), terminal.actor())
    runs = dict.fromkeys(run for name in names for run in _runs(caller.org, name, fixed))
    results = [amendments.regrade(caller, run, reason, fixed, rules) for run in runs]
    sealing.seal_pending(caller.org)
    rows = [(r.run, f"{r.first.score:+.4f}", f"{r.result.score:+.4f}", r.seq) for r in results]
    emit(results, terminal.table(("run", "first", "now", "event"), rows))


@click.command()
@click.argument("digests", metavar="DIGEST...", nargs=-1)
@click.option("--reason", help="Why. It is recorded in every stream that refers to the blob.")
@click.option(
    "--find",
    type=click.File("rb"),
    help="Erase nothing, and list the blobs that hold this file's text (- for standard input).",
)
@json_option
def erase(digests: tuple[str, ...], reason: str | None, find: IO[bytes] | None) -> None:
    """Erase blobs for good, by a recorded act. Proofs and scores still hold."""
    if bool(digests) == bool(find) or (digests and reason is None):
        raise click.UsageError("Name the blobs and give --reason, or look for them with --find.")
    caller = Caller(terminal.organisation(), terminal.actor())
    if find:
        found = amendments.blobs_holding(caller.org, find.read(MAX_SOUGHT_BYTES).strip())
        emit(found, "\n".join(found))
        return
    results = [amendments.erase(caller, name, reason or "") for name in digests]
    sealing.seal_pending(caller.org)
    lines = (f"Erased {one.blob}. Recorded in {', '.join(one.streams)}." for one in results)
    emit(results, "\n".join(lines))
