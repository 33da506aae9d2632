"""Keys, signed notes and checkpoints: c2sp.org/signed-note and c2sp.org/tlog-checkpoint."""

import base64
import re
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ..errors import Invalid, Tampered
from .merkle import HASH_BYTES

MAX_SIGNATURES = 100
_ED25519 = b"\x01"
_NAME = r"[^\s+\x00-\x1f\ud800-\udfff]+"
_KEY = re.compile(rf"({_NAME})\+[0-9a-f]{{8}}\+([A-Za-z0-9+/]{{44}})")
_SIGNATURE = re.compile(rf"— ({_NAME}) (\S+)")
_NOT_IN_NOTES = re.compile(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]")
_CHECKPOINT = re.compile(r"(.+)\n(0|[1-9][0-9]{0,18})\n(\S+)\n(?:.+\n)*")


def b64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def unb64(text: str) -> bytes:
    """Only the one spelling is taken, so that no character can change unnoticed."""
    try:
        data = base64.b64decode(text, validate=True)
    except ValueError:
        data = b""
    if b64(data) != text:
        raise Tampered(f"{text[:100]!r} is not standard base64.")
    return data


class Verifier(NamedTuple):
    """A public key. `str` gives the form that is handed out."""

    name: str
    public: bytes

    @classmethod
    def parse(cls, text: str) -> "Verifier":
        if match := _KEY.fullmatch(text):
            verifier = cls(match[1], unb64(match[2])[1:])
            if str(verifier) == text:
                return verifier
        raise Invalid(
            "That is not a verifier key. It is one line, NAME+ID+KEY, as `fdeledger key` prints it."
        )

    @property
    def id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + _ED25519 + self.public).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{b64(_ED25519 + self.public)}"

    def signed(self, text: str, signature: bytes) -> bool:
        try:
            Ed25519PublicKey.from_public_bytes(self.public).verify(signature, text.encode())
        except InvalidSignature:
            return False
        return True


class Signer:
    def __init__(self, name: str, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.verifier = Verifier(name, self._key.public_key().public_bytes_raw())

    def signature(self, text: str) -> bytes:
        return self._key.sign(text.encode())

    def note(self, text: str) -> str:
        return f"{text}\n— {self.verifier.name} {b64(self.verifier.id + self.signature(text))}\n"


class Note(NamedTuple):
    """A note as parsed. Nothing in it is to be trusted before `signed_by`."""

    text: str
    signatures: list[tuple[str, bytes]]  # a key's name; its id followed by the signature

    @classmethod
    def parse(cls, note: str) -> "Note":
        text, gap, block = note.rpartition("\n\n")
        lines = block.split("\n")
        if gap and not lines.pop() and 0 < len(lines) <= MAX_SIGNATURES:
            matches = [match for line in lines if (match := _SIGNATURE.fullmatch(line))]
            if len(matches) == len(lines) and not _NOT_IN_NOTES.search(text):
                return cls(text + "\n", [(match[1], unb64(match[2])) for match in matches])
        raise Tampered("The checkpoint is not a signed note.")

    def signed_by(self, key: Verifier) -> bool:
        """Other keys' signatures are skipped. A bad one under this key's name and id raises."""
        own = [data[4:] for name, data in self.signatures if (name, data[:4]) == (key.name, key.id)]
        if not all(key.signed(self.text, signature) for signature in own):
            raise Tampered("The checkpoint does not match its signature.")
        return bool(own)


class Checkpoint(NamedTuple):
    origin: str
    size: int
    root: bytes

    @classmethod
    def of(cls, note: str) -> "Checkpoint":
        """What a signed note states, without checking who signed it."""
        match = _CHECKPOINT.fullmatch(Note.parse(note).text)
        if not match or len(root := unb64(match[3])) != HASH_BYTES:
            raise Tampered("The note is not a checkpoint: an origin, a size and a root hash.")
        return cls(match[1], int(match[2]), root)

    @property
    def text(self) -> str:
        return f"{self.origin}\n{self.size}\n{b64(self.root)}\n"


def proof_file(index: int, proof: Sequence[bytes], note: str) -> str:
    """An inclusion proof in the form of c2sp.org/tlog-proof."""
    return "\n".join(["c2sp.org/tlog-proof@v1", f"index {index}", *map(b64, proof), "", note])
