"""The customer's calendar: who is there, what has arrived, and what time it is."""

from datetime import datetime, timedelta

from .script import Letter, Person, Script
from .state import Engagement

# Spelt out, because strftime follows the machine's locale.
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_LAST_SECOND = 6000 * 365 * 86400  # keeps any amount of waiting inside `datetime`'s range


def now(script: Script, state: Engagement) -> datetime | None:
    clock = script.clock
    return clock.start + timedelta(seconds=min(state.seconds, _LAST_SECOND)) if clock else None


def label(script: Script, state: Engagement) -> str | None:
    """The time as the customer writes it, such as `Mon 05 Oct 09:00`."""
    at = now(script, state)
    if at is None:
        return None
    if script.clock and script.clock.lang == "zh":
        return f"{at.month}月{at.day}日 周{'一二三四五六日'[at.weekday()]} {at:%H:%M}"
    return f"{_DAYS[at.weekday()]} {at.day:02} {_MONTHS[at.month - 1]} {at:%H:%M}"


def reached(script: Script, state: Engagement, moment: datetime | None) -> bool:
    at = now(script, state)
    return at is not None and moment is not None and at >= moment


def _passed(script: Script, state: Engagement, hours: float) -> bool:
    return script.clock is not None and state.seconds >= round(hours * 3600)


def is_gone(script: Script, state: Engagement, person: Person) -> bool:
    return (
        (person.gone_after_hours is not None and _passed(script, state, person.gone_after_hours))
        or reached(script, state, person.gone_at)
        or (person.gone_after_asks is not None and state.questions >= person.gone_after_asks)
    )


def arrived(script: Script, state: Engagement) -> list[Letter]:
    """Every message in the inbox, read or not."""
    return [
        letter
        for letter in script.inbox
        if (letter.after_hours is None or _passed(script, state, letter.after_hours))
        and (letter.after_asks is None or state.questions >= letter.after_asks)
        and (letter.after_fact is None or letter.after_fact in state.facts)
    ]
