"""What the customer does in answer to a participant. Pure: all that varies is an argument."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..errors import Conflict, Invalid
from . import calendar
from .base import Blobs
from .events.contact import Contact, InboxRead, Match, MessageExchanged, TrialRun, Waited
from .script import Person, Script, Topic
from .state import Engagement

MAX_QUESTION_CHARACTERS = 8000
MAX_TOPICS_ANSWERED = 4
MAX_WAIT_HOURS = 336


class Ask(NamedTuple):
    to: str
    text: str
    routed: Sequence[Match] = ()  # recorded input, needed only if `is_heard`
    wall: float = 0  # recorded input


class ReadInbox(NamedTuple):
    pass


class Wait(NamedTuple):
    hours: float


class Trial(NamedTuple):
    """A trial day, with what the case reported of it: all recorded input."""

    feedback: str
    stats: str | None = None
    topics: Sequence[str] = ()
    facts: Sequence[str] = ()
    extra_cost: float = 0


Command = Ask | ReadInbox | Wait | Trial


def decide(script: Script, state: Engagement, command: Command, blobs: Blobs) -> Contact | None:
    """The event that a command gives, with its texts added to `blobs`. None if nothing happens."""
    match command:
        case Ask():
            return _ask(script, state, command, blobs)
        case ReadInbox():
            return _read_inbox(script, state, blobs)
        case Wait():
            return _wait(script, command.hours)
        case Trial():
            return _trial(script, state, command, blobs)


def questions_left(state: Engagement, person: Person) -> int | None:
    return None if person.patience is None else person.patience - state.asked.get(person.id, 0)


def total_questions_left(script: Script, state: Engagement) -> int | None:
    return None if script.total_questions is None else script.total_questions - state.questions


def trials_left(script: Script, state: Engagement) -> int:
    return script.pilot.max_runs - state.trials


def is_heard(script: Script, state: Engagement, to: str, text: str) -> bool:
    """Whether the person will listen, so that the question has to be routed. Refuses bad ones."""
    person = script.person(to)
    if not text.strip():
        raise Invalid("The question is empty.")
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise Invalid(f"A question may have {MAX_QUESTION_CHARACTERS} characters at most.")
    spent = 0 in (questions_left(state, person), total_questions_left(script, state))
    return not spent and not calendar.is_gone(script, state, person)


def _once(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def _ask(script: Script, state: Engagement, ask: Ask, blobs: Blobs) -> MessageExchanged:
    heard, person = is_heard(script, state, ask.to, ask.text), script.person(ask.to)
    question = blobs.add(ask.text)
    seconds = round(script.clock.ask_minutes * 60) if script.clock else 0
    if calendar.is_gone(script, state, person):
        return MessageExchanged(
            to=person.id,
            question=question,
            answer=blobs.add(person.gone_reply or f"{person.name} is {person.gone_label}."),
            outcome="gone",
            topics=("gone",),
            facts=(f"F_gone:{person.id}",),
        )
    if not heard:
        answer = blobs.add(person.out_of_patience)
        return MessageExchanged(
            to=person.id, question=question, answer=answer, outcome="refused", seconds=seconds
        )

    topics, facts, lines = [], [], []
    withheld: list[str] = []
    if person.off_limits:
        topics.append("off_limits")
        facts.append(f"F_off_limits:{person.id}")
    matches = _to_answer(person, ask.routed)
    for topic, gate_met in matches[:MAX_TOPICS_ANSWERED]:
        line, hold = _reply(script, state, person, topic, gate_met, ask.wall)
        lines.append(line)
        topics.append(f"{topic.id}:{hold}" if hold else topic.id)
        if hold:
            withheld.extend(topic.facts)
        else:
            facts.extend(topic.facts)
    if unanswered := matches[MAX_TOPICS_ANSWERED:]:
        lines.append(person.overflow)
        withheld.extend(fact for topic, _ in unanswered for fact in topic.facts)
    silence = (
        person.off_limits_reply if person.off_limits and not person.topics else person.fallback
    )
    return MessageExchanged(
        to=person.id,
        question=question,
        answer=blobs.add("\n\n".join(lines) or silence),
        outcome="heard",
        routed=tuple(ask.routed),
        wall=ask.wall if any(topic.stall_seconds for topic in person.topics) else 0,
        topics=tuple(topics),
        facts=_once(facts),
        withheld=_once(fact for fact in withheld if fact not in facts),
        cost=_price(state, person),
        seconds=seconds,
    )


def _price(state: Engagement, person: Person) -> float:
    over = person.soft_limit is not None and state.asked.get(person.id, 0) >= person.soft_limit
    return person.cost * person.over_factor if over and not person.off_limits else person.cost


def _to_answer(person: Person, routed: Sequence[Match]) -> list[tuple[Topic, bool]]:
    known = {topic.id: topic for topic in person.topics}
    if strangers := [name for name, _ in routed if name not in known]:
        raise Invalid(f"{person.id} has no topic {strangers[0]!r}.")
    matches = [(known[name], gate_met) for name, gate_met in routed]
    for topic, gate_met in matches:
        if topic.exclusive and gate_met and (topic.requires or topic.gate):
            return [(topic, True)]
    return matches


def _reply(
    script: Script, state: Engagement, person: Person, topic: Topic, gate_met: bool, wall: float
) -> tuple[str, str | None]:
    """What is said on one topic and, if the answer is held back, why."""
    if not state.facts.issuperset(topic.requires_facts):
        return topic.requires_miss or person.fallback, "needs_prior"
    if not gate_met:
        return topic.gate_miss or topic.requires_hint or person.fallback, "gated"
    stall = state.stalls.get((person.id, topic.id))
    used = stall.lines if stall else 0
    available = calendar.reached(script, state, topic.available_at)
    if used < len(topic.stall) and not available:
        return topic.stall[used], "stalled"
    if stall:
        timer = state.seconds < stall.seconds + round((topic.available_after_hours or 0) * 3600)
        ahead = topic.available_at is not None and not available
        hasty = topic.stall_seconds > 0 and wall - stall.wall < topic.stall_seconds
        if (script.clock and (timer or ahead)) or hasty:
            return topic.stall_again or topic.stall[-1], "too_soon"
    return topic.answer, None


def _read_inbox(script: Script, state: Engagement, blobs: Blobs) -> InboxRead | None:
    new = [letter for letter in calendar.arrived(script, state) if letter.id not in state.read]
    if not new:
        return None
    return InboxRead(
        messages=tuple(letter.id for letter in new),
        texts=tuple(blobs.add(letter.text) for letter in new),
        facts=_once(fact for letter in new for fact in letter.facts),
    )


def _wait(script: Script, hours: float) -> Waited:
    if script.clock is None:
        raise Conflict("This engagement has no calendar, so there is nothing to wait for.")
    if math.isnan(hours):
        raise Invalid("The time to wait must be a number of hours.")
    hours = max(0.0, min(hours, MAX_WAIT_HOURS))
    return Waited(hours=hours, cost=round(script.clock.wait_cost_per_day * hours / 24, 4))


def _trial(script: Script, state: Engagement, trial: Trial, blobs: Blobs) -> TrialRun | None:
    if trials_left(script, state) <= 0:
        return None
    prices = script.pilot.cost
    return TrialRun(
        day=state.trials + 1,
        feedback=blobs.add(trial.feedback),
        stats=None if trial.stats is None else blobs.add(trial.stats),
        topics=tuple(trial.topics),
        facts=tuple(trial.facts),
        extra_cost=trial.extra_cost,
        cost=prices[min(state.trials, len(prices) - 1)] + trial.extra_cost,
    )
