"""What a remote participant can do in a run, once for REST and MCP.

Each docstring is the endpoint's documentation and the tool's description.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import Annotated, NamedTuple

from pydantic import Field

from fdeledger.accounts import Principal
from fdeledger.api.paging import Cursor, Page, Paging, paginate
from fdeledger.engagement import rules
from fdeledger.engagement.base import Frozen
from fdeledger.engagement.events.run import Claim
from fdeledger.errors import HarnessFault
from sandboxes import paths
from sandboxes.journal import Journal
from sandboxes.world import DEFAULT_COMMAND_SECONDS, Command

from . import access, contacts, disclosures, lifecycle, view, workspace
from .session import Session, holding


class Call(NamedTuple):
    principal: Principal
    run: str
    key: str | None

    def acting(self) -> AbstractContextManager[Session]:
        return access.acting(self.principal, self.run)

    def observing(self) -> AbstractContextManager[Journal]:
        return access.observing(self.principal, self.run)


class Question(Frozen):
    to: str = Field(max_length=200, description="A stakeholder's id.")
    text: str = Field(min_length=1, max_length=rules.MAX_QUESTION_CHARACTERS)


class Wait(Frozen):
    hours: float = Field(ge=0, description=f"More than {rules.MAX_WAIT_HOURS} counts as that.")


class Execution(Frozen):
    command: str | Annotated[list[str], Field(min_length=1)] = Field(
        description="A shell script, or a program and its arguments."
    )
    stdin: str = ""
    timeout: float = Field(
        DEFAULT_COMMAND_SECONDS, gt=0, le=workspace.MAX_COMMAND_SECONDS, description="Seconds."
    )


class Edit(Frozen):
    path: str
    old_text: str
    new_text: str
    replace_all: bool = False


class Handover(Frozen):
    claim: Claim = Field("done", description="Your own account. It never changes the score.")
    note: str | None = Field(None, max_length=100_000, description="Last words to the customer.")


def _overview(call: Call, journal: Journal) -> view.Overview:
    return view.overview(journal, access.score_is_visible(call.principal, journal.run))


def show_run(call: Call) -> view.Overview:
    """The brief, the deadline, the run's status and, once you may see it, the score."""
    with call.observing() as journal:
        return _overview(call, journal)


def who(call: Call) -> view.Directory:
    """List the customer's people."""
    with call.observing() as journal:
        return view.directory(journal)


def history(call: Call, given: Cursor) -> Page[view.Step]:
    """Your questions, waits and trials so far, with their replies."""
    with call.observing() as journal:
        steps = view.history(journal, given.after)
        return Page.of(steps, given.limit, lambda step: str(step.number))


def list_files(call: Call, given: Paging) -> Page[workspace.File]:
    """List the workspace's files."""
    with call.observing() as journal:
        tree = journal.run.files
        page = paginate(sorted(one for one in tree if one.startswith(paths.WORKSPACE)), given, str)
        files = workspace.list_files({path: tree[path] for path in page.items})
    return Page(items=files, next=page.next)


def ask(call: Call, given: Question) -> view.Answer:
    """Write to one of the customer's people, and get the reply."""
    with call.acting() as session:
        return contacts.ask(session, given.to, given.text, call.key)


def read_inbox(call: Call) -> view.Inbox:
    """Read the messages that have been sent to you."""
    with call.acting() as session:
        return contacts.read_inbox(session, call.key)


def wait(call: Call, given: Wait) -> view.Now:
    """Let time pass on the customer's calendar."""
    with call.acting() as session:
        return contacts.wait(session, given.hours, call.key)


def run_trial(call: Call) -> view.TrialDay:
    """Run a trial of the system as it stands, where the engagement has them."""
    with call.acting() as session:
        return contacts.trial(session, call.key)


def execute(call: Call, given: Execution) -> view.Ran:
    """Run a command in the workspace. It has no network, and nothing outlives it."""
    argv = ["sh", "-c", given.command] if isinstance(given.command, str) else given.command
    with call.acting() as session:
        seconds = given.timeout
        if deadline := session.run.started.deadline:
            seconds = min(seconds, max(1, (deadline - datetime.now(UTC)).total_seconds()))
        command = Command(argv, given.stdin.encode(), seconds)
        return view.ran(session, workspace.execute(session, command, call.key))


def edit_file(call: Call, given: Edit) -> None:
    """Replace text in a file. It must occur exactly once, unless `replace_all` is set."""
    with call.acting() as session:
        workspace.edit_file(session, **given.model_dump(), key=call.key)


def declare(call: Call, given: disclosures.Declaration) -> None:
    """Before you submit, state your version, framework, retry policy and token use."""
    with call.acting() as session:
        disclosures.declare(session, given, call.key)


def record_intervention(call: Call, given: disclosures.Intervention) -> None:
    """Before the run is submitted, record that a person helped the agent."""
    access.require_visible(call.principal, call.run)  # staff may record one too
    with holding(access.caller(call.principal), call.run) as session:
        disclosures.intervene(session, given, call.key)


def submit(call: Call, given: Handover) -> view.Overview:
    """Hand over the workspace as it stands and have it graded. This ends the run."""
    with call.acting() as session:
        try:
            lifecycle.submit(session, given.claim, given.note, call.key)
        except HarnessFault:
            # The hand-over stands, and a worker grades it. The cause may tell of held-out data.
            if session.run.status != "fault":
                raise
        return _overview(call, session)


Action = Callable[..., Frozen | None]
# By address, under a run's own.
READS: dict[str, Action] = {"": show_run, "people/": who, "history/": history, "files/": list_files}
WRITES: dict[str, Action] = {
    "questions/": ask,
    "inbox/": read_inbox,
    "waits/": wait,
    "trials/": run_trial,
    "commands/": execute,
    "edits/": edit_file,
    "declarations/": declare,
    "interventions/": record_intervention,
    "submission/": submit,
}
