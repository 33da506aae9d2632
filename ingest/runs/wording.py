"""A participant's view as plain text, for `bin/ask` and the command line."""

import re

from fdeledger.errors import Invalid

from . import view


def hours(text: str) -> float:
    """`6`, `6h`, `1.5 hours`, `30m` or `2d`."""
    match = re.fullmatch(r"\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*([a-z]*)\s*", text.lower())
    units = {"": 1.0, "hours": 1.0, "hrs": 1.0, "days": 24.0, "minutes": 1 / 60, "mins": 1 / 60}
    for unit, scale in units.items():
        if match and unit.startswith(match[2]):
            return float(match[1]) * scale
    raise Invalid(f"Cannot read {text[:40]!r} as a time to wait. Write it as 6h, 1.5h or 2d.")


def _footer(now: view.Now, *budgets: tuple[int | None, str]) -> str:
    notes = [now.at] if now.at else []
    notes += [f"{left} questions left {scope}" for left, scope in budgets if left is not None]
    if now.inbox_new:
        notes.append(f"{now.inbox_new} new in your inbox")
    return f"\n\n[{'; '.join(notes)}]" if notes else ""


def now(shown: view.Now) -> str:
    return _footer(shown).strip("\n[]") or "This engagement has no calendar."


def directory(shown: view.Directory) -> str:
    lines = []
    for person in shown.stakeholders:
        left = None if person.questions_left is None else f"{person.questions_left} questions left"
        note = f" ({person.gone or left})" if person.gone or left else ""
        lines.append(f"{person.id}: {person.name}, {person.role}{note}\n    {person.about}")
    return "\n".join(lines) + _footer(shown, (shown.total_questions_left, "in all"))


def answer(shown: view.Answer) -> str:
    budgets = (shown.questions_left, f"for {shown.name}"), (shown.total_questions_left, "in all")
    return f"{shown.name}: {shown.answer}{_footer(shown, *budgets)}"


def inbox(shown: view.Inbox) -> str:
    letters = (f"From {m.sender}{' (new)' * m.new}:\n{m.text}" for m in shown.messages)
    return "\n\n".join(letters) or "Your inbox is empty."
