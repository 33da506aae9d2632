"""People's judgement of a delivery note. It stands beside the score and is no part of it."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from ..base import BlobRef, Digest, Event, Name, refs

Mark = Literal[0, 1, 2]  # not met, partly met, met


class NoteReviewed(Event):
    """One mark for each criterion of the pinned case's rubric.

    A review that settles a disagreement has None wherever the first two agree.
    """

    milestone = True

    type: Literal["note.reviewed.v1"] = "note.reviewed.v1"
    reviewer: Name
    blind: bool  # false for staff, who could have looked up the agent and the other reviews
    marks: tuple[Mark | None, ...] = Field(min_length=1)
    comment: Digest | None = None

    def blobs(self) -> Iterator[BlobRef]:
        return refs("text", self.comment)
