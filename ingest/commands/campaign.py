"""Registering, running and closing campaigns."""

import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

import click
from pydantic import AwareDatetime, TypeAdapter, ValidationError

from fdeledger import documents, terminal
from fdeledger.engagement.base import LEVELS, Level
from fdeledger.engagement.events.campaign import CampaignRegistered, StartFaulted
from fdeledger.engagement.terms import RouterKind
from fdeledger.errors import Conflict, HarnessFault, Invalid
from fdeledger.ledger import blobs, sealing, store
from fdeledger.ledger.lease import lease
from fdeledger.terminal import emit, json_option

from ..campaigns import broker, display, plan_file, planning, service, status
from ..campaigns.board import Board
from ..runs.session import Caller, reading
from .engage import local_caller
from .worker import concurrency_option

plan_argument = click.argument("plan", type=click.Path(path_type=Path))
id_argument = click.argument("given", metavar="ID")
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Show the runs and the most that they can cost, and stop."
)
new_option = click.option(
    "--new", is_flag=True, help="Register another campaign, even beside an unfinished one."
)
wait_option = click.option("--wait", is_flag=True, help="Wait for remote agents and people too.")
reason_option = click.option("--reason", required=True, help="Why. It goes into the ledger.")


def _say(text: str) -> None:
    click.echo(terminal.inert(text), err=True)


def _open(given: str) -> tuple[Caller, str]:
    caller = local_caller()
    return caller, store.resolve(caller.org, "campaign", given, CampaignRegistered)


def _read(org: str, path: Path) -> planning.Draft:
    written = plan_file.parse(str(path), documents.read_text(path))
    return planning.draft(org, str(path), written, path.parent)


def register_or_resume(caller: Caller, draft: planning.Draft, new: bool = False) -> str:
    """The unfinished campaign of this very plan, if there is one. Otherwise a new one."""
    plan = draft.plan
    with broker.connected(), lease(f"plan\n{caller.org}\n{plan.name}", 600):
        unfinished = [] if new else service.unfinished(caller.org, plan.name)
        if same := [one.id for one in unfinished if one.plan == plan]:
            _say(f"Resuming campaign {same[-1]}, which has this plan and is unfinished.")
            return same[-1]
        if unfinished:
            other = unfinished[-1]
            changed = ", ".join(name for name, value in plan if getattr(other.plan, name) != value)
            raise Conflict(
                f"Campaign {other.id}, also named {plan.name!r}, is unfinished, and differs in: "
                f"{changed}. A registered plan cannot change. Go on with `fdeledger campaign "
                f"resume {other.id[:8]}`, end it with `fdeledger campaign close {other.id[:8]}`, "
                "or add --new to start another beside it."
            )
        earlier = sum(one.plan.name == plan.name for one in service.listing(caller.org))
        campaign_id = service.register(caller, plan, cases=draft.cases)
    sealing.seal_pending(caller.org)
    again = f" It is number {earlier + 1} of this name, and all stay on record." * bool(earlier)
    _say(f"Registered campaign {campaign_id}.{again}")
    return campaign_id


def see_through(caller: Caller, campaign_id: str, concurrency: int, wait: bool = False) -> Board:
    """Work through a campaign, showing progress."""
    from ..campaigns.driving import drive
    from ..campaigns.worker import lacks

    board = Board(caller.org, campaign_id)
    plan = board.campaign.plan
    unplayed = {
        slot.agent.name: slot.agent
        for run, slot in board.campaign.slots.items()
        if not (board.runs[run].ending or slot.agent.remembers or board.cause_to_close())
    }
    for agent in unplayed.values():
        if lack := lacks(plan, agent):
            raise Invalid(f"{agent.name} cannot be played here. {lack}")
    try:
        with display.progress(board) as show:
            drive(caller, board, concurrency, show, wait)
    except KeyboardInterrupt:
        _say(f"Stopped. To go on: fdeledger campaign resume {campaign_id[:8]}")
        sys.exit(130)
    return board


def require_no_faults(board: Board) -> None:
    stuck = [run for run in board.runs if board.state(run) == "fault"]
    if not stuck:
        return
    if board.runs[stuck[0]].started:
        with reading(board.org, stuck[0]) as journal:
            cause = journal.run.faults[-1].cause
    else:
        fault = board.campaign.start_faults[stuck[0]][-1].event
        assert isinstance(fault, StartFaulted)
        cause = fault.cause
    raise HarnessFault(
        f"Faults of the harness left {len(stuck)} of {len(board.runs)} runs without a score. "
        f"Run {stuck[0][:8]}: {blobs.text(board.org, cause)[-1000:].strip()}\n"
        f"Mend the cause, then: fdeledger campaign resume {board.id[:8]}"
    )


def _show(board: Board, runs: bool = False) -> None:
    found = status.of(board)
    emit(found, display.account(found) + (f"\n\n{display.runs(found.runs)}" if runs else ""))


def _finish(caller: Caller, campaign_id: str, concurrency: int, wait: bool) -> None:
    board = see_through(caller, campaign_id, concurrency, wait)
    _show(board)
    require_no_faults(board)
    if board.campaign.closed:
        _say(f"\nNext: fdeledger report {campaign_id[:8]}")
    else:
        _say("\nThe rest is for remote agents or people to claim, through `fdeledger serve`.")


def _carry_out(
    caller: Caller, draft: planning.Draft, dry_run: bool, new: bool, concurrency: int, wait: bool
) -> None:
    dry = planning.dry_run(draft.plan, draft.cases.values())
    if dry_run:
        emit(dry, display.dry_run(dry))
    else:
        _say(display.estimate(dry))
        _finish(caller, register_or_resume(caller, draft, new), concurrency, wait)


@click.group()
@json_option
def campaign() -> None:
    """Register, run and close campaigns."""


def _working(command: Callable[..., None]) -> Callable[..., None]:
    return dry_run_option(new_option(concurrency_option(json_option(command))))


@campaign.command("run")
@plan_argument
@wait_option
@_working
def run_plan(plan: Path, dry_run: bool, new: bool, concurrency: int, wait: bool) -> None:
    """Register PLAN and play its runs. If it was interrupted, this resumes it.

    \b
    A plan is a TOML file:
        tasks = ["parcel_booking", "fresh_markdowns/base"]
        levels = ["L3"]
        repeats = 2
        [[agents]]
        name = "mini"
        model = "openai/gpt-4o-mini"
        [[agents]]
        solution = "literal"
    """
    caller = local_caller()
    _carry_out(caller, _read(caller.org, plan), dry_run, new, concurrency, wait)


@campaign.command()
@plan_argument
@new_option
@json_option
def register(plan: Path, new: bool) -> None:
    """Register PLAN, and leave its runs to workers and remote agents."""
    caller = local_caller()
    campaign_id = register_or_resume(caller, _read(caller.org, plan), new)
    emit({"campaign": campaign_id}, campaign_id)


@campaign.command()
@id_argument
@wait_option
@concurrency_option
@json_option
def resume(given: str, concurrency: int, wait: bool) -> None:
    """Go on with a campaign, from where its events leave off."""
    _finish(*_open(given), concurrency, wait)


@campaign.command("list")
@json_option
def list_campaigns() -> None:
    """List the campaigns, oldest first."""
    org = terminal.organisation()
    found = [status.summary(Board(org, one.id)) for one in service.listing(org)]
    rows = [
        (s.campaign, s.name, s.registered_at[:16], f"{s.graded}/{s.planned}", s.closed or "open")
        for s in found
    ]
    emit(found, terminal.table(("Campaign", "Name", "Registered (UTC)", "Graded", "State"), rows))


@campaign.command("status")
@id_argument
@click.option("--runs", is_flag=True, help="List every planned run.")
@json_option
def show_status(given: str, runs: bool) -> None:
    """Account for every planned run, and the spend."""
    caller, campaign_id = _open(given)
    _show(Board(caller.org, campaign_id), runs)


@campaign.command()
@id_argument
@click.option("--reason", default="Closed at the command line.", help="It goes into the ledger.")
@json_option
def close(given: str, reason: str) -> None:
    """End a campaign. Open runs are graded as they stand, and the rest are no-shows."""
    caller, campaign_id = _open(given)
    service.close(caller, campaign_id, reason)
    _show(see_through(caller, campaign_id, concurrency=1))


def _moment(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    try:
        return None if text is None else TypeAdapter(AwareDatetime).validate_python(text)
    except ValidationError:
        raise click.BadParameter("give a time and its zone, as in 2030-03-01T17:00:00Z") from None


@campaign.command()
@id_argument
@click.option("--deadline", callback=_moment, help="As in 2030-03-01T17:00:00Z.")
@click.option("--campaign-usd", type=float, help="The budget for the whole campaign.")
@reason_option
@json_option
def amend(given: str, deadline: datetime | None, campaign_usd: float | None, reason: str) -> None:
    """Give an open campaign a new deadline or budget."""
    caller, campaign_id = _open(given)
    service.amend(caller, campaign_id, reason, deadline, campaign_usd)
    sealing.seal_pending(caller.org)
    _show(Board(caller.org, campaign_id))


@campaign.command()
@id_argument
@click.argument("runs", nargs=-1, required=True)
@reason_option
@json_option
def exclude(given: str, runs: tuple[str, ...], reason: str) -> None:
    """Set RUNS aside. Figures without them stand beside the headline, which still counts them."""
    caller, campaign_id = _open(given)
    service.exclude(caller, campaign_id, runs, reason)
    sealing.seal_pending(caller.org)
    _show(Board(caller.org, campaign_id), runs=True)


@click.command()
@click.argument("cases", nargs=-1)
@click.option("--model", required=True, help="As litellm names it: openai/gpt-4o-mini.")
@click.option("--api-base", help="An in-house endpoint: http://localhost:8080/v1.")
@click.option("--key-variable", help="The environment variable that holds the key.")
@click.option("--prices", type=(float, float), help="USD for a million tokens: in, then out.")
@click.option("--variant", "variants", multiple=True, help="Default: each case's first.")
@click.option("--all-variants", is_flag=True)
@click.option(
    "--level",
    "levels",
    type=click.Choice(LEVELS, case_sensitive=False),
    multiple=True,
    default=["L3"],
    help="Default: L3.",
)
@click.option("--repeats", type=int, default=1)
@click.option("--router", type=click.Choice(get_args(RouterKind)), help="Default: the case's.")
@click.option("--turns", type=int, help="The limit for one run.")
@click.option("--usd", type=float, help="The limit for one run.")
@click.option("--campaign-usd", type=float, help="The limit for all runs together.")
@_working
def run(
    cases: tuple[str, ...],
    model: str,
    prices: tuple[float, float] | None,
    all_variants: bool,
    levels: tuple[Level, ...],
    dry_run: bool,
    new: bool,
    concurrency: int,
    **options: Any,
) -> None:
    """Evaluate one model on CASES (ids, CASE/VARIANT or folders; default: all), as a campaign."""
    agent = {name: options.pop(name) for name in ("api_base", "key_variable")} | {"model": model}
    if prices:
        agent["prices"] = {"input": prices[0], "output": prices[1]}
    limits = {name: value for name in ("turns", "usd") if (value := options.pop(name)) is not None}
    written = plan_file.PlanFile.model_validate(
        {"name": model, "agents": [agent], "tasks": cases or None, "levels": levels}
        | {"limits": limits, **options}
    )
    caller = local_caller()
    first_only = not (all_variants or written.variants)
    draft = planning.draft(caller.org, "run", written, Path(), first_variants=first_only)
    _carry_out(caller, draft, dry_run, new, concurrency, wait=False)
