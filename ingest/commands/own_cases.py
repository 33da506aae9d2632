"""Storing a case of one's own."""

from pathlib import Path
from typing import get_args

import click

from fdeledger import terminal
from fdeledger.engagement.terms import RouterKind
from fdeledger.terminal import emit, json_option
from grading.commands.cases import finding_line
from sandboxes import routers
from sandboxes.case import Case

from .. import own_cases
from .engage import local_caller


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--router", type=click.Choice(get_args(RouterKind)), help="Default: the case's.")
@json_option
def add(folder: Path, router: RouterKind | None) -> None:
    """Validate the case in FOLDER and store it, for this organisation's plans to name."""
    added = own_cases.add(
        local_caller(),
        Case.from_folder(folder),
        router=routers.choose(router) if router else None,
        watch=lambda finding: terminal.hint(finding_line(finding)),
    )
    emit(
        added,
        f'{added.id} is stored as version {added.version}. In a plan: tasks = ["{added.id}"]',
    )
