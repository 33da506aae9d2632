"""The `fdeledger` command. Commands are named by string and loaded only when they are run."""

import atexit
import gc
import os
import pkgutil
import sys
from typing import Any

import click

from . import __version__, terminal
from .errors import FdeError

# By name: where the command is, and its line in `--help`.
COMMANDS = {
    "demo": ("reports.commands.demo:demo", "Play scripted agents and print a leaderboard."),
    "doctor": ("ingest.commands.doctor:doctor", "Check that this machine can run engagements."),
    "serve": ("reports.commands.serve:serve", "Start the web service, a worker and the sealer."),
    "worker": ("ingest.commands.worker:worker", "Play and grade campaigns' runs."),
    "stop": ("ingest.commands.doctor:stop", "Stop the embedded Postgres."),
    "cases": ("fdeledger.cli:cases", "List, validate, create and add cases."),
    "start": ("ingest.commands.engage:start", "Start a run."),
    "who": ("ingest.commands.engage:who", "List the customer's people."),
    "ask": ("ingest.commands.engage:ask", "Put a question to one of them."),
    "inbox": ("ingest.commands.engage:inbox", "Read the messages that have arrived."),
    "wait": ("ingest.commands.engage:wait", "Let time pass on the customer's calendar."),
    "trial": ("ingest.commands.engage:trial", "Run a trial of the system."),
    "exec": ("ingest.commands.engage:execute", "Run a command in the workspace."),
    "submit": ("ingest.commands.engage:submit", "Hand over the work and have it graded."),
    "show": ("reports.commands.runs:show", "Explain a run's score."),
    "events": ("reports.commands.runs:events", "Print a run's events."),
    "replay": ("grading.commands.replay:replay", "Recompute scores from the events."),
    "campaign": ("ingest.commands.campaign:campaign", "Register, run and close campaigns."),
    "run": ("ingest.commands.campaign:run", "Evaluate one model, with no plan file."),
    "key": ("reports.commands.sealing:key", "Print the verifier key."),
    "checkpoint": ("reports.commands.sealing:checkpoint", "Seal, and print the signed note."),
    "sealer": ("reports.commands.sealing:sealer", "Keep sealing, as a service."),
    "regrade": ("ingest.commands.amend:regrade", "Grade runs again, with a reason."),
    "erase": ("ingest.commands.amend:erase", "Erase a blob, by a recorded act."),
    "export": ("reports.commands.bundles:export", "Write a bundle of evidence."),
    "verify": ("reports.commands.bundles:verify", "Verify a bundle or the live ledger."),
    "import": ("ingest.commands.importing:import_results", "Import outside results."),
    "report": ("reports.commands.report:report", "Report on a campaign or a bundle."),
    "compare": ("reports.commands.report:compare", "Compare two agents on the same tasks."),
    "tokens": ("ingest.commands.tokens:tokens", "Issue, list and revoke API tokens."),
}
CASE_COMMANDS = {
    "list": ("ingest.commands.own_cases:list_cases", "List the library's cases and your own."),
    "validate": ("grading.commands.cases:validate", "Check that cases are fit to be measured on."),
    "new": ("grading.commands.authoring:new", "Make a small working case to start from."),
    "add": ("ingest.commands.own_cases:add", "Validate and store a case of your own."),
}


class LazyGroup(click.Group):
    def __init__(self, table: dict[str, tuple[str, str]], **options: Any) -> None:
        super().__init__(**options)
        self._table = table

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._table)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._table:
            return None
        command: click.Command = pkgutil.resolve_name(self._table[cmd_name][0])
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in self._table.items()])


cases = LazyGroup(CASE_COMMANDS, name="cases", help=COMMANDS["cases"][1])
root = LazyGroup(
    COMMANDS,
    name="fdeledger",
    help="Auditable evaluation of AI agents on customer delivery.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
click.version_option(__version__, prog_name="fdeledger")(terminal.json_option(root))


def _describe(error: Exception) -> str | None:
    """A message for any failure that is not a bug of ours."""
    if isinstance(error, FdeError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
    packages = {kind.__module__.partition(".")[0] for kind in type(error).__mro__}
    if "pydantic_core" in packages:
        from .documents import explain

        return str(explain(error, "Bad input"))  # type: ignore[arg-type]
    if "psycopg" in packages or type(error).__module__ == "django.db.utils":
        return f"The database failed: {str(error).strip()}\nNothing was half-written. Try again."
    return None


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fdeledger.settings")
    # Or Python ends by searching every imported module for cycles: a quarter of a short command.
    atexit.register(gc.freeze)
    try:
        root(prog_name="fdeledger")
    except Exception as error:
        if (message := _describe(error)) is None:
            raise
        click.echo(terminal.inert(f"Error: {message}"), err=True)
        sys.exit(1)
