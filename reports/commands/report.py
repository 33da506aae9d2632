"""Reporting on a campaign, and comparing agents."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from fdeledger import terminal
from fdeledger.errors import Invalid, unknown
from fdeledger.terminal import emit, json_option

from .. import build, comparing, formats, study
from ..formats import tables, text
from ..model import DIMENSIONS, Comparison
from ..source import LedgerSource
from .opening import opened

_EXIT = {"no_regression": 0, "regression": 1, "undecided": 2}


def _format(asked: str | None, output: Path | None) -> str:
    if asked:
        asked = "text" if asked == "terminal" else asked
    if terminal.wants_json() and not output:
        if asked not in (None, "json"):
            raise Invalid(f"--json prints JSON, so --format {asked} needs a file: add -o FILE.")
        return "json"
    if asked or not output:
        return asked or "text"
    suffix = output.suffix.lower().removeprefix(".")
    guessed = {"txt": "text", "htm": "html"}.get(suffix, suffix)
    if guessed not in formats.MEDIA_TYPES:
        raise unknown("format", guessed, formats.MEDIA_TYPES)
    return guessed


@click.command()
@click.argument("campaign", required=False, metavar="[CAMPAIGN|FILE.zip|manual]")
@click.option(
    "--format",
    "asked",
    type=click.Choice([*formats.MEDIA_TYPES, "terminal"], case_sensitive=False),
    help="By default the output file's extension, or text.",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--by", multiple=True, type=click.Choice(DIMENSIONS), help="Slices to show as text.")
@click.option("--bootstrap", is_flag=True, help="Resample tasks for intervals, as FDE-Gym does.")
@click.option("--rebuild", is_flag=True, help="Rebuild the service's cached rows from the ledger.")
@json_option
def report(
    campaign: str | None,
    asked: str | None,
    output: Path | None,
    by: tuple[str, ...],
    bootstrap: bool,
    rebuild: bool,
) -> None:
    """Report on a campaign, an import or a bundle; by default, on the newest.

    `manual` is the runs that were played outside any campaign.
    """
    if rebuild:
        from .. import projections

        projections.rebuild(terminal.organisation())
        emit({"rebuilt": True}, "Rebuilt the cached rows from the ledger.")
        return
    form = _format(asked, output)
    if form == "xlsx" and not output and sys.stdout.isatty():
        raise Invalid("A workbook cannot be shown in a terminal. Add -o FILE.xlsx.")
    if output and campaign and output.resolve() == Path(campaign).resolve():
        raise Invalid(f"The report would replace {campaign}. Give -o another file.")
    with opened(campaign) as (source, given):
        subject = study.load(source, given)
        if isinstance(source, LedgerSource):
            from fdeledger.ledger import sealing

            sealing.seal_pending(source.org)
        built = build.of_study(source, subject, "bootstrap" if bootstrap else "clustered")
        others = [one for one in study.registered(source) if one != subject.id]
    if campaign is None and others:
        terminal.hint(f"This is the newest. Others: {', '.join(one[:8] for one in others[:20])}.")
    data = text.render(built, by).encode() if by and form == "text" else formats.render(built, form)
    if output:
        output.write_bytes(data)
        emit({"campaign": built.campaign, "file": str(output)}, f"Wrote {output}.")
    else:
        click.echo(data, nl=False)


def _words(found: Sequence[Comparison]) -> str:
    first = found[0]
    scope = "They hold for these cases only. " * any(c.interval_basis == "seeds" for c in found)
    claimed = "Results are claimed: they were imported. " * (first.provenance == "claimed")
    compared = "models" if all(one.compares == "models" for one in found) else "systems"
    shown = (tables.comparisons(found), tables.caveats(found))
    parts = [text.titled(table, None) for table in shown if table.rows]
    return "\n\n".join([*parts, f"{claimed}Intervals are 95%. {scope}This compares {compared}."])


@click.command()
@click.argument("campaign", metavar="CAMPAIGN|FILE.zip|manual")
@click.argument("agents", nargs=-1)
@click.option("--level", help="Only this level. By default, every level that both played.")
@click.option("--baseline", metavar="CAMPAIGN|FILE.zip", help="Gate against an earlier campaign.")
@click.option("--tolerance", type=float, help="The fall in score that the gate lets pass.")
@json_option
def compare(
    campaign: str,
    agents: tuple[str, ...],
    level: str | None,
    baseline: str | None,
    tolerance: float | None,
) -> None:
    """Compare agents on the tasks and seeds that they share; by default, every pair.

    With --baseline, compare each agent with its earlier self (or NEW=OLD), and exit 1 on a
    regression, or 2 if that cannot be decided.
    """
    if tolerance is not None and baseline is None:
        raise Invalid("--tolerance is for the gate. Add --baseline CAMPAIGN.")
    level = level and level.upper()
    with opened(campaign) as (source, given):
        subject = study.load(source, given)
    if baseline is None:
        found = comparing.compare(subject, agents, level)
        emit(found[0] if len(agents) == 2 else {"comparisons": found}, _words(found))
        return
    with opened(baseline) as (source, given):
        gate = comparing.gate(subject, study.load(source, given), agents, level, tolerance or 0.0)
    outcome = gate.outcome.replace("_", " ").capitalize()
    emit(gate, f"{_words(gate.comparisons)}\nA is the new campaign and B the baseline. {outcome}.")
    sys.exit(_EXIT[gate.outcome])
