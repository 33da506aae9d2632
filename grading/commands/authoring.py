"""Starting a case of one's own."""

import shlex
from pathlib import Path

import click

from fdeledger.terminal import emit, json_option
from sandboxes import authoring


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@json_option
def new(folder: Path) -> None:
    """Write a small working case into FOLDER, whose name becomes the case's id."""
    case = authoring.create(folder)
    emit(
        {"case": case.id, "folder": str(folder), "files": list(case.files)},
        f"Made the case {case.id}. Read {folder / 'README.md'}, and check your changes with:\n"
        f"  fdeledger cases validate {shlex.quote(str(folder))}",
    )
