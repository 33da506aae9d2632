"""A campaign in the terminal: its dry run, its progress and its account."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fdeledger import terminal

from . import status
from .board import Board
from .planning import DryRun
from .status import Counts, RunStatus, Summary
from .steps import REASONS


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def estimate(dry: DryRun) -> str:
    factors = {"agent": dry.agents, "task": dry.tasks, "level": dry.levels}
    sizes = [*(_count(len(v), k) for k, v in factors.items()), _count(dry.repeats, "repeat")]
    unmetered = None in [one.most_usd for one in dry.agents] + [o.most_usd for o in dry.overheads]
    return "\n".join(
        [
            f"{dry.name}: {' × '.join(sizes)} = {_count(dry.runs, 'run')}, costing at most "
            f"USD {dry.most_usd:,.2f}{', and more that is unknown' * unmetered}.",
            *(f"Warning: {warning}" for warning in dry.warnings),
        ]
    )


def _most(usd: float | None) -> str:
    return "unknown" if usd is None else f"{usd:,.2f}"


def dry_run(dry: DryRun) -> str:
    agents = [(a.name, a.kind, a.runs, _most(a.most_usd)) for a in dry.agents]
    overheads = [(o.purpose, o.model, o.runs, _most(o.most_usd)) for o in dry.overheads]
    tasks = [(task, " ".join(dry.levels), dry.runs // len(dry.tasks)) for task in dry.tasks]
    return "\n\n".join(
        [
            terminal.table(("Task", "Levels", "Runs"), tasks),
            terminal.table(("Agent", "Kind", "Runs", "Most USD"), agents),
            *[terminal.table(("For", "Model", "Runs", "Most USD"), overheads)] * bool(overheads),
            f"{estimate(dry)}\nNothing was registered.",
        ]
    )


def spend(counts: Counts) -> str:
    unpriced = f" and {counts.unpriced_tokens:,} unpriced tokens" * bool(counts.unpriced_tokens)
    return f"USD {counts.usd:,.{4 if 0 < counts.usd < 1 else 2}f}{unpriced}"


def account(summary: Summary) -> str:
    states = [state for state, count in summary.states.items() if count]
    rows = [
        (agent.name, agent.planned, *(agent.states[state] for state in states), spend(agent))
        for agent in summary.agents
    ]
    header = ("Agent", "Planned", *(s.replace("_", "-").capitalize() for s in states), "Spend")
    until = f" until {summary.deadline.isoformat(timespec='seconds')}" if summary.deadline else ""
    standing = f"closed. {REASONS[summary.closed]}" if summary.closed else f"open{until}."
    return (
        f"Campaign {summary.campaign} ({summary.name}) is {standing}\n"
        f"{summary.graded:,} of {_count(summary.planned, 'run')} graded, for {spend(summary)}.\n\n"
        + terminal.table(header, rows)
    )


def _score(run: RunStatus) -> str:
    return "" if run.score is None else f"{run.score:+.4f}"


def runs(listed: tuple[RunStatus, ...]) -> str:
    rows = [
        (r.run, r.agent, r.task, r.level, r.repeat, r.state + ", excluded" * r.excluded, _score(r))
        for r in listed
    ]
    return terminal.table(("Run", "Agent", "Task", "Level", "Repeat", "State", "Score"), rows)


@contextmanager
def progress(board: Board) -> Iterator[Callable[[], None]]:
    """Gives a function that shows what is new, on standard error. A terminal also gets a bar."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console, total = Console(stderr=True), len(board.runs)
    plan = board.campaign.plan
    widths = max(len(a.name) for a in plan.agents), max(len(task.id) for task in plan.tasks)
    shown = {run for run, one in board.runs.items() if one.result}
    failures = {run: len(one.failures) for run, one in board.runs.items()}
    columns = BarColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("", total=total)

    def say(run: str, outcome: str) -> None:
        slot = board.campaign.slots[run]
        line = (
            f"[{len(shown):>{len(str(total))}}/{total}] {run[:8]} {slot.agent.name:<{widths[0]}}  "
            f"{slot.task.id:<{widths[1]}}  {slot.level}  {outcome}"
        )
        console.out(terminal.inert(line), highlight=False)

    def show() -> None:
        for run, one in board.runs.items():
            if len(one.failures) > failures[run]:
                say(run, "a fault of the harness")
            failures[run] = len(one.failures)
            if one.result and run not in shown:
                shown.add(run)
                notes = [_score(status.of_run(board, run))]
                notes += ["incident"] * bool(one.result.incidents)
                notes += [str(one.ending)] * (one.ending != "submitted")
                notes += [f"(so far {spend(status.summary(board))})"] * bool(one.tokens)
                say(run, "  ".join(notes))
        if not bar.disable:
            now = status.summary(board)
            text = f"{now.graded}/{total} graded, {now.states['running']} running, {spend(now)}"
            bar.update(task, completed=now.graded, description=text)

    bar.start()
    try:
        yield show
    finally:
        if not bar.disable:  # stopping prints a blank line where there is no terminal
            bar.stop()
