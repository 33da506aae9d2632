"""All that a participant is shown of a run, through any door.

Nothing here holds a price, a fact id, a topic, the variant, the seed or a held-out result.
"""

from fdeledger.engagement import calendar, rules
from fdeledger.engagement.base import Frozen
from fdeledger.engagement.events.contact import MessageExchanged
from fdeledger.engagement.events.system import CommandOutcome, CommandRun, Output
from fdeledger.engagement.script import Person
from sandboxes.journal import Journal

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
