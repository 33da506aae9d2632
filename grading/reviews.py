"""The rules of reviewing a delivery note: two people mark it, and a third settles what differs."""

import re
from collections.abc import Collection, Sequence
from statistics import fmean, variance

from fdeledger.engagement.events.review import Mark, NoteReviewed
from fdeledger.engagement.run import Run
from fdeledger.engagement.terms import Participant
from sandboxes.paths import WORKSPACE

MARKS: dict[Mark, str] = {0: "Not met", 1: "Partly met", 2: "Met"}
# The files that a brief's standard rules ask for.
NOTE_FILES = ("delivery_note.md", "problem_brief.md", "handoff.md")
WITHHELD = "[name withheld]"

Pair = tuple[Mark, Mark]


def note_parts(run: Run) -> dict[str, str]:
    """What the participant wrote for the customer, as blobs by heading. Empty if nothing."""
    parts = {}
    for name in NOTE_FILES:
        path = f"{WORKSPACE}deliverables/{name}"
        entry = run.files.get(path)
        if entry and entry.kind == "file" and entry.size and entry != run.first_files.get(path):
            parts[name] = entry.digest
    if run.submitted and run.submitted.ending == "submitted" and run.submitted.note:
        parts["Said at hand-over"] = run.submitted.note
    return parts


def unsigned(text: str, names: Collection[str]) -> str:
    """The text without these names, so that a signature does not say whose it is."""
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{longest_first})(?!\w)", WITHHELD, text, flags=re.IGNORECASE)


class Panel:
    """One run's reviews, in the order in which they were recorded."""

    def __init__(self, reviews: Sequence[NoteReviewed] = ()) -> None:
        self.reviews = list(reviews)

    @property
    def pairs(self) -> list[Pair]:
        """The first two reviewers' marks for each criterion, once both are in."""
        if len(self.reviews) < 2:
            return []
        both = zip(self.reviews[0].marks, self.reviews[1].marks, strict=False)
        return [(a, b) for a, b in both if a is not None and b is not None]

    @property
    def disputed(self) -> list[int]:
        return [place for place, (a, b) in enumerate(self.pairs) if a != b]

    @property
    def agreement(self) -> float | None:
        """The share of the criteria that the first two reviewers marked alike."""
        return fmean(a == b for a, b in self.pairs) if self.pairs else None

    @property
    def settling(self) -> bool:
        return len(self.reviews) == 2 and bool(self.disputed)

    @property
    def finished(self) -> bool:
        return len(self.reviews) >= 2 and not self.settling

    @property
    def score(self) -> float | None:
        """The share of the rubric that is met, from 0 to 1. None until the panel has finished."""
        if not self.finished or not self.pairs:
            return None
        last = zip(self.pairs, self.reviews[-1].marks, strict=False)
        return fmean(agreed if mark is None else mark for (agreed, _), mark in last) / max(MARKS)

    def wanted(self, criteria: int) -> list[int]:
        """The criteria that the next reviewer marks."""
        return self.disputed if self.settling else list(range(criteria))

    def bars(self, reviewer: str, author: Participant) -> str | None:
        """Why this person may not review the note now, if that is so."""
        if reviewer in (author.account, author.name):
            return "nobody reviews their own note"
        if any(review.reviewer == reviewer for review in self.reviews):
            return "nobody reviews a note twice"
        return "the note has all the reviews that it needs" if self.finished else None

    def objection(self, review: NoteReviewed, author: Participant) -> str | None:
        """Why this review cannot come next, if that is so."""
        if barred := self.bars(review.reviewer, author):
            return barred
        criteria = len((self.reviews or [review])[0].marks)
        marked = [place for place, mark in enumerate(review.marks) if mark is not None]
        if len(review.marks) != criteria or marked != self.wanted(criteria):
            return "the marks are not for the criteria that are open"
        return None


def alpha(pairs: Sequence[Pair]) -> float | None:
    """Krippendorff's alpha for interval data: 1 is full agreement, and 0 is chance.

    It suits reviewers who differ from note to note. None if all the marks are the same.
    """
    marks: list[float] = [mark for pair in pairs for mark in pair]
    if len(set(marks)) < 2:
        return None
    return 1 - fmean((a - b) ** 2 for a, b in pairs) / (2 * variance(marks))
