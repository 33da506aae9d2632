"""Exporting evidence, and verifying it."""

import os
import sys
from pathlib import Path

import click

from fdeledger import documents, terminal
from fdeledger.errors import FdeError, Invalid, Tampered
from fdeledger.terminal import emit, json_option
from fdeledger.tlog.notes import Checkpoint

from ..bundles import verify as verifier
from ..bundles.layout import Mode

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("subject", metavar="RUN|CAMPAIGN")
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--full", is_flag=True, help="Add cases, files and model calls, for --execute.")
@click.option("--redact", is_flag=True, help="Leave out all free text. Scores still recompute.")
@json_option
def export(subject: str, output: Path, full: bool, redact: bool) -> None:
    """Write a ZIP of evidence that verifies with no server."""
    from fdeledger.ledger import store

    from ..bundles import export as exporter

    if full and redact:
        raise click.UsageError("Give --full or --redact, not both.")
    mode: Mode = "full" if full else "redact" if redact else "standard"
    org = terminal.organisation()
    stream = store.resolve(org, "run or campaign", subject, *exporter.EXPORTABLE)
    done = exporter.export(org, stream, output, mode, terminal.actor())
    lines = [
        f"Wrote {output}. It discloses:",
        *(f"  - {line}" for line in done.discloses),
        "Send the key by another way than the bundle. To check it:",
        f"  fdeledger verify {output} --key {done.key}",
    ]
    emit({"file": str(output), **done.model_dump()}, "\n".join(lines))


def _kept_checkpoint(path: Path) -> str:
    """Mail and editors add spaces and change line ends. Neither can be part of a checkpoint."""
    note = "".join(f"{line.strip()}\n" for line in documents.read_text(path).strip().splitlines())
    try:
        Checkpoint.of(note)
    except Tampered:
        raise Invalid(f"{path} is not a checkpoint, as `fdeledger checkpoint` prints it.") from None
    return note


class _CannotVerify(click.ClickException):
    """Exit 1 would say that the evidence is contradicted."""

    exit_code = 2


@click.command()
@click.argument("bundle", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--key", help="The verifier key, or a file that holds it. Get it from its owner.")
@click.option("--since", type=_FILE, help="A checkpoint that you kept earlier.")
@click.option("--execute", is_flag=True, help="Also repeat each run in a sandbox.")
@click.option("--against", type=_FILE, help="A published table, to hold against the evidence.")
@json_option
def verify(
    bundle: Path | None, key: str | None, since: Path | None, execute: bool, against: Path | None
) -> None:
    """Verify BUNDLE, a ZIP file or a folder. With none, verify the live ledger.

    Exits 0 if it is proved, 1 if it is contradicted, and 2 if it is not proved.
    """
    try:
        if key is not None:
            key = (documents.read_text(Path(key)) if os.path.isfile(key) else key).strip()
        verdict = verifier.verify(
            bundle,
            key,
            org="" if bundle else terminal.organisation(),
            since=_kept_checkpoint(since) if since else None,
            execute=execute,
            against=against,
        )
    except (FdeError, OSError) as error:
        raise _CannotVerify(terminal.inert(str(error))) from error
    emit(verdict, verdict.text(every_run=bundle is not None))
    sys.exit(verdict.exit_status)
