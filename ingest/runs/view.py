"""All that a participant is shown of a run, through any door.

Nothing here holds a price, a fact id, a topic, the variant, the seed or a held-out result.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from fdeledger.engagement import calendar, rules
from fdeledger.engagement.base import Frozen, Level
from fdeledger.engagement.events.contact import MessageExchanged, TrialRun, Waited
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.events.system import CommandOutcome, CommandRun, Output
from fdeledger.engagement.run import Logged, Status
from fdeledger.engagement.script import Person
from sandboxes import paths
from sandboxes.journal import Journal

_STEPS_A_FETCH = 128
_ENDED_BY = {
    "time_limit": "The command was stopped: it ran out of time.",
    "output_limit": "The command was stopped: it printed too much.",
    "memory_limit": "The command was stopped: it used too much memory.",
    "process_limit": "The command was stopped: it started too many processes.",
}


class Now(Frozen):
    at: str | None
    inbox_new: int


class Stakeholder(Frozen):
    id: str
    name: str
    role: str
    about: str
    questions_left: int | None
    gone: str | None


class Directory(Now):
    stakeholders: list[Stakeholder]
    total_questions_left: int | None


class Answer(Now):
    to: str
    name: str
    answer: str
    questions_left: int | None
    total_questions_left: int | None


class Message(Frozen):
    id: str
    sender: str
    text: str
    new: bool


class Inbox(Frozen):
    at: str | None
    messages: list[Message]


class TrialDay(Frozen):
    day: int | None  # None when there were no trial days left
    feedback: str


class Ran(Frozen):
    status: int
    outcome: CommandOutcome
    stdout: str
    stderr: str
    notice: str | None  # why it was stopped, or what was undone


class Assignment(Frozen):
    run: str
    agent: str
    case: str
    level: Level
    campaign: str | None
    practice: bool
    deadline: datetime | None


class Overview(Assignment, Now):
    status: Status
    brief: str
    trials_left: int
    score: float | None  # None until it is graded, and while it is withheld
    resolved: bool | None
    score_withheld: bool


class Step(Frozen):
    """A past contact. `said` and `reply` are a question and its answer, or a trial's feedback."""

    number: int
    kind: Literal["question", "wait", "trial"]
    at: str | None
    to: str | None = None
    said: str | None = None
    reply: str | None = None
    hours: float | None = None


def assignment(run_id: str, started: RunStarted) -> Assignment:
    return Assignment(
        run=run_id,
        agent=started.participant.name,
        case=started.task.case,
        level=started.level,
        campaign=started.campaign,
        practice=started.practice,
        deadline=started.deadline,
    )


def overview(journal: Journal, score_is_visible: bool) -> Overview:
    run = journal.run
    result = run.gradings[0].scored.result if run.gradings and score_is_visible else None
    has_trials = paths.WORKSPACE + "bin/pilot" in run.first_files
    return Overview(
        **vars(assignment(run.id, run.started)),
        **vars(now(journal)),
        status=run.status,
        brief=journal.text(run.first_files[paths.WORKSPACE + "TASK.md"].digest),
        trials_left=rules.trials_left(journal.script, run.engagement) if has_trials else 0,
        score=result.score if result else None,
        resolved=result.resolved if result else None,
        score_withheld=not score_is_visible,
    )


def _steps(journal: Journal, contacts: list[Logged], first: int) -> Iterator[Step]:
    texts = journal.texts(
        [n for one in contacts for n, kind in one.event.blobs() if kind == "text"]
    )
    for number, (_, _, event, before, _) in enumerate(contacts, first):
        at = calendar.label(journal.script, before)
        match event:
            case MessageExchanged():
                said, reply = texts[event.question], texts[event.answer]
                yield Step(
                    number=number, kind="question", at=at, to=event.to, said=said, reply=reply
                )
            case Waited():
                yield Step(number=number, kind="wait", at=at, hours=event.hours)
            case TrialRun():
                yield Step(number=number, kind="trial", at=at, reply=texts[event.feedback])


def history(journal: Journal, after: int = 0) -> Iterator[Step]:
    """The questions, waits and trials so far, for a participant who comes back to a run."""
    contacts = journal.run.contacts
    for done in range(after, len(contacts), _STEPS_A_FETCH):
        yield from _steps(journal, contacts[done : done + _STEPS_A_FETCH], done + 1)


def now(journal: Journal) -> Now:
    script, state = journal.script, journal.run.engagement
    unread = sum(letter.id not in state.read for letter in calendar.arrived(script, state))
    return Now(at=calendar.label(script, state), inbox_new=unread)


def _budgets(journal: Journal, person: Person | None) -> tuple[int | None, int | None]:
    script, state = journal.script, journal.run.engagement
    if not script.show_budget:
        return None, None
    own = rules.questions_left(state, person) if person else None
    return own, rules.total_questions_left(script, state)


def directory(journal: Journal) -> Directory:
    script, state = journal.script, journal.run.engagement
    people = [
        Stakeholder(
            id=person.id,
            name=person.name,
            role=person.role,
            about=person.blurb,
            questions_left=_budgets(journal, person)[0],
            gone=person.gone_label if calendar.is_gone(script, state, person) else None,
        )
        for person in script.npcs
    ]
    total = _budgets(journal, None)[1]
    return Directory(**vars(now(journal)), stakeholders=people, total_questions_left=total)


def answer(journal: Journal, message: MessageExchanged) -> Answer:
    person = journal.script.person(message.to)
    own, total = _budgets(journal, person)
    return Answer(
        **vars(now(journal)),
        to=person.id,
        name=person.name,
        answer=journal.text(message.answer),
        questions_left=own,
        total_questions_left=total,
    )


def inbox(journal: Journal, new: tuple[str, ...] = ()) -> Inbox:
    """The messages that have been read. Reading is an action, since it makes facts known."""
    script, state = journal.script, journal.run.engagement
    messages = [
        Message(id=letter.id, sender=letter.sender, text=letter.text, new=letter.id in new)
        for letter in script.inbox
        if letter.id in state.read
    ]
    return Inbox(at=calendar.label(script, state), messages=messages)


def output_bytes(journal: Journal, output: Output) -> bytes:
    data = journal.blob(output.blob) if output.size else b""
    if not output.cut:
        return data
    gap = f"\n[{output.cut} of {output.size} bytes left out]\n".encode()
    return data[: output.cut_at] + gap + data[output.cut_at :]


def ran(journal: Journal, command: CommandRun) -> Ran:
    notices = [_ENDED_BY.get(command.outcome), command.undone and journal.text(command.undone)]
    return Ran(
        status=command.status,
        outcome=command.outcome,
        stdout=output_bytes(journal, command.stdout).decode(errors="replace"),
        stderr=output_bytes(journal, command.stderr).decode(errors="replace"),
        notice=" ".join(filter(None, notices)) or None,
    )
