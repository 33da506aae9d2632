"""What the log's leaves say. Each is one line of ASCII: a stream's head, or a new signing key."""

import re
from hashlib import sha256
from typing import NamedTuple

from ..errors import Invalid, Tampered
from .notes import Checkpoint, Verifier, b64, unb64

_KINDS = {"run.started": "run", "campaign.registered": "campaign", "import.registered": "import"}
_HEAD = re.compile(
    rb"head/1 ([0-9a-f]{64}) (run|campaign|import|other) ([1-9][0-9]{0,9}) ([0-9a-f]{64})"
)
_KEY = re.compile(rb"key/1 ([!-~]+)(?: ([!-~]+))?")


def opaque(stream: str) -> str:
    """A stream's name in the log. Only someone who knows the stream's id can pick it out."""
    return sha256(b"fdeledger stream\n" + stream.encode()).hexdigest()


def kind_of(first_event_type: str) -> str:
    return _KINDS.get(first_event_type.rpartition(".")[0], "other")


class HeadLeaf(NamedTuple):
    stream: str  # opaque
    kind: str
    seq: int
    link: bytes

    def __bytes__(self) -> bytes:
        return f"head/1 {self.stream} {self.kind} {self.seq} {self.link.hex()}".encode()


class KeyLeaf(NamedTuple):
    """The key that signs from here on. In a rotation, the key before it signs the handover."""

    key: Verifier
    handover: bytes | None = None

    def __bytes__(self) -> bytes:
        signature = f" {b64(self.handover)}" if self.handover else ""
        return f"key/1 {self.key}{signature}".encode()


def handover_text(before: Checkpoint, successor: Verifier) -> str:
    """Tied to the tree as it stood, so that it cannot be moved into another history."""
    return f"fdeledger key handover\n{successor}\n{before.text}"


def parse(data: bytes) -> HeadLeaf | KeyLeaf:
    if head := _HEAD.fullmatch(data):
        stream, kind, seq, link = map(bytes.decode, head.groups())
        return HeadLeaf(stream, kind, int(seq), bytes.fromhex(link))
    if key := _KEY.fullmatch(data):
        try:
            verifier = Verifier.parse(key[1].decode())
        except Invalid:
            raise Tampered("A leaf of the log names a malformed key.") from None
        return KeyLeaf(verifier, unb64(key[2].decode()) if key[2] else None)
    raise Tampered(f"A leaf of the log cannot be read: {data[:80]!r}.")
