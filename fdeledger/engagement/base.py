"""What all events and plan types have in common."""

import hashlib
from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

from ..errors import Invalid

Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
Name = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")]
Level = Literal["L0", "L1", "L2", "L3"]
LEVELS: tuple[Level, ...] = ("L0", "L1", "L2", "L3")

# What a blob discloses. Bundles include or leave out blobs by kind.
BlobKind = Literal["text", "file", "model", "case"]
BlobRef = tuple[str, BlobKind]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Event(Frozen):
    """Something that happened. `type` is permanent: a new shape gets a new version."""

    # Whether this event starts, finishes or amends its stream. If so, the stream's head is sealed
    # and its projections are brought up to date.
    milestone: ClassVar[bool] = False

    type: str

    def blobs(self) -> Iterator[BlobRef]:
        """Every blob that this event refers to."""
        return iter(())


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Blobs(dict[str, bytes]):
    """Content to be stored with an event, by digest."""

    def add(self, content: bytes | str) -> str:
        try:
            data = content.encode() if isinstance(content, str) else content
        except UnicodeEncodeError as error:
            raise Invalid(f"The text is not valid Unicode at character {error.start}.") from None
        key = digest(data)
        self[key] = data
        return key


def refs(kind: BlobKind, *digests: str | None) -> Iterator[BlobRef]:
    return ((one, kind) for one in digests if one)
