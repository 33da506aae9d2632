"""Listing cases, and storing a case of one's own."""

from pathlib import Path
from typing import get_args

import click

from fdeledger import database, postgres, terminal
from fdeledger.engagement.terms import RouterKind
from fdeledger.terminal import emit, json_option
from grading.commands.cases import finding_line
from sandboxes import routers
from sandboxes.case import Case, library_case, library_ids

from .. import own_cases
from .engage import local_caller


@click.command("list")
@json_option
def list_cases() -> None:
    """List the library's cases, and the organisation's own."""
    own = {}
    # With no ledger yet there are none, and listing is no reason to create one.
    if not database.embedded() or postgres.data_folder().exists():
        org = terminal.organisation()
        own = {one.id: own_cases.pinned(org, one.id, one.digest) for one in own_cases.listing(org)}
    cases = ({name: library_case(name) for name in library_ids()} | own).values()
    listed = [
        {
            "id": case.id,
            **case.settings.model_dump(include={"sector", "title", "shape"}),
            "variants": list(case.variants),
            "levels": case.levels,
            "own": case.id in own,
        }
        for case in cases
    ]
    rows = [(c.id, c.settings.sector, len(c.variants), c.settings.title) for c in cases]
    emit(listed, terminal.table(("Case", "Sector", "Variants", "Title"), rows))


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
