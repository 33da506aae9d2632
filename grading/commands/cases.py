"""Validating cases."""

import sys
from typing import get_args

import click

from fdeledger import terminal
from fdeledger.engagement.terms import RouterKind
from fdeledger.terminal import emit, json_option
from sandboxes import routers
from sandboxes.case import library_ids, open_case

from .. import admission


def finding_line(finding: admission.Finding) -> str:
    verdict = {True: "ok", False: "FAILED", None: ""}[finding.passed]
    value = "" if finding.value is None else f"{finding.value:+.4f}"
    task = f"{finding.case}/{finding.variant}" + (f" seed {finding.seed}" if finding.seed else "")
    return f"{verdict:<7}{task:<46} {finding.check:<34} {value:>8}  {finding.rule}".rstrip()


@click.command()
@click.argument("cases", nargs=-1)
@click.option("--variant", "variants", multiple=True, help="Default: all of them.")
@click.option("--seed", "seeds", multiple=True, help="Repeat for several. Default: 0, 1 and 2.")
@click.option("--router", type=click.Choice(get_args(RouterKind)), help="Default: the case's.")
@click.option("--quiet", is_flag=True, help="Show only failures.")
@json_option
def validate(
    cases: tuple[str, ...],
    variants: tuple[str, ...],
    seeds: tuple[str, ...],
    router: RouterKind | None,
    quiet: bool,
) -> None:
    """Check that CASES (ids or folders; default: the library) are fit to be measured on."""
    findings = []
    choice = routers.choose(router) if router else None
    for case in [open_case(name) for name in cases or library_ids()]:
        for finding in admission.validate(case, variants, seeds or ("0", "1", "2"), choice):
            findings.append(finding)
            if not terminal.wants_json() and (finding.passed is False or not quiet):
                click.echo(terminal.inert(finding_line(finding)))
    failed = [finding for finding in findings if finding.passed is False]
    passed = sum(finding.passed is True for finding in findings)
    emit(
        {"valid": not failed, "findings": [finding._asdict() for finding in findings]},
        f"Checks passed: {passed}. Checks failed: {len(failed)}.",
    )
    if failed:
        click.echo(
            terminal.inert(f"Not valid. First: {' '.join(finding_line(failed[0]).split()[1:])}"),
            err=True,
        )
        sys.exit(1)
