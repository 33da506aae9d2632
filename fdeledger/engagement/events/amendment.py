"""Acts that change what a finished stream can show, without changing what it says."""

from collections.abc import Iterator
from typing import Literal

from ..base import BlobRef, Digest, Event, refs


class BlobErased(Event):
    """An operator removed a blob. Every stream that refers to it gets this event."""

    milestone = True

    type: Literal["blob.erased.v1"] = "blob.erased.v1"
    blob: Digest
    reason: Digest

    def blobs(self) -> Iterator[BlobRef]:
        return refs("text", self.reason)
