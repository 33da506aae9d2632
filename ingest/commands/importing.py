"""Importing results that were produced elsewhere."""

import io
from pathlib import Path

import click

from fdeledger import terminal
from fdeledger.ledger import sealing
from fdeledger.terminal import emit, json_option

from ..importers import service, sheets
from ..runs.session import Caller
from .engage import named_case


def _figure(value: float | None) -> str | None:
    return None if value is None else f"{value:+.4f}"


def _text(imported: service.Imported) -> str:
    runs = f"{len(imported.runs):,} claimed run{'s' * (len(imported.runs) != 1)}"
    lines = [
        f"Imported {runs} as campaign {imported.campaign}."
        if imported.new
        else f"Nothing changed: campaign {imported.campaign} already holds {runs}."
    ]
    if imported.checked:
        header = ("run", "folder", "HMAC chain", "claimed", "graded here", "difference")
        rows = [
            (
                *(one.run, one.folder, one.chain),
                *map(_figure, (one.claimed_score, one.regraded_score)),
                f"{one.difference:+.4f} DIFFERS" if one.difference else _figure(one.difference),
            )
            for one in imported.checked
        ]
        lines += ["", terminal.table(header, rows), ""]
        lines += [f"{one.folder}: {found}" for one in imported.checked for found in one.findings]
    return "\n".join([*lines, f"Next: fdeledger report {imported.campaign}"])


@click.command("import")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--case", "cases", multiple=True, help="Grade this case's run folders here too.")
@click.option(
    "--keys",
    type=click.Path(path_type=Path),
    help="FDE-Gym's ledger folder, if it is not beside the runs as NAME-ledger.",
)
@click.option("--agent", help="Whose run folders these are, in place of what they say.")
@json_option
def import_results(
    path: Path, cases: tuple[str, ...], keys: Path | None, agent: str | None
) -> None:
    """Import FDE-Gym run folders (or a ZIP of them), or a CSV, XLSX or JSON Lines table.

    The results are marked as claimed. Importing the same ones again changes nothing.
    """
    opened = [named_case(case) for case in cases]
    caller = Caller(terminal.organisation(), terminal.actor())
    if path.is_dir():
        imported = service.import_folder(caller, path, opened, keys, agent)
    else:
        with path.open("rb") as file:
            source = file if file.seekable() else io.BytesIO(file.read(sheets.MAX_TABLE_BYTES + 1))
            imported = service.import_file(caller, path.name, source, opened, keys, agent)
    sealing.seal_pending(caller.org)
    emit(imported, _text(imported))
