"""A log, rebuilt from all of its leaves: its keys, its roots, and what it says of each stream."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from fdeledger.errors import Tampered
from fdeledger.tlog import leaves
from fdeledger.tlog.merkle import Frontier
from fdeledger.tlog.notes import Checkpoint, Note, Verifier


class Era(NamedTuple):
    """A key's time of signing."""

    start: int
    key: Verifier
    handed_over: bool


@dataclass(slots=True)
class Sealed:
    """One stream's leaves."""

    kind: str
    first_leaf: int
    last_leaf: int
    seq: int
    links: dict[int, bytes] | None  # by seq; kept only for streams that are to be checked


class History:
    def __init__(self, wanted: Container[str] | None = None, held: str | None = None) -> None:
        """`wanted` holds opaque stream ids. `held` is a checkpoint that someone kept."""
        self.tree = Frontier()
        self.eras: list[Era] = []
        self.streams: dict[str, Sealed] = {}
        self._wanted, self._held = wanted, held
        self._held_size = Checkpoint.of(held).size if held else None
        self._held_root: bytes | None = None

    def add(self, data: bytes) -> tuple[leaves.HeadLeaf | leaves.KeyLeaf, list[bytes]]:
        leaf = leaves.parse(data)
        if isinstance(leaf, leaves.KeyLeaf):
            self._add_key(leaf)
        else:
            self._add_head(leaf)
        hashes = self.tree.add(data)
        if self.tree.size == self._held_size:
            self._held_root = self.tree.root
        return leaf, hashes

    def _add_key(self, leaf: leaves.KeyLeaf) -> None:
        if leaf.handover is not None:
            before = Checkpoint(leaf.key.name, self.tree.size, self.tree.root)
            text = leaves.handover_text(before, leaf.key)
            if self.key.name != leaf.key.name or not self.key.signed(text, leaf.handover):
                raise Tampered(f"Leaf {self.tree.size}: the old key did not sign this handover.")
        self.eras.append(Era(self.tree.size, leaf.key, leaf.handover is not None))

    def _add_head(self, leaf: leaves.HeadLeaf) -> None:
        index = self.tree.size
        if (known := self.streams.get(leaf.stream)) is None:
            kept = self._wanted is None or leaf.stream in self._wanted
            known = Sealed(leaf.kind, index, index, 0, {} if kept else None)
            self.streams[leaf.stream] = known
        if leaf.seq <= known.seq or leaf.kind != known.kind:
            raise Tampered(
                f"Leaf {index} seals a {leaf.kind} at event {leaf.seq}, after leaf "
                f"{known.last_leaf} sealed it as a {known.kind} at event {known.seq}. "
                "It was rewritten and sealed again."
            )
        known.seq, known.last_leaf = leaf.seq, index
        if known.links is not None:
            known.links[leaf.seq] = leaf.link

    @property
    def key(self) -> Verifier:
        if not self.eras:
            raise Tampered("The log names no key.")
        return self.eras[-1].key

    def of(self, stream: str) -> Sealed | None:
        return self.streams.get(leaves.opaque(stream))

    def check(self, note: str) -> None:
        """That this is the signed checkpoint of the leaves so far."""
        if not Note.parse(note).signed_by(self.key):
            raise Tampered("The checkpoint is not signed by the key that the log names.")
        if Checkpoint.of(note) != (self.key.name, self.tree.size, self.tree.root):
            raise Tampered("The log's leaves do not give the root that was signed.")

    def check_origin(self, trusted: Verifier) -> None:
        """That the log's key is the trusted one, or follows from it by signed handovers."""
        for era in reversed(self.eras):
            if era.key == trusted:
                return
            if not era.handed_over:
                break
        raise Tampered(
            f"This is signed by {self.key}, which is not the trusted key {trusted} "
            "and was not handed over to by it."
        )

    def continues_held(self) -> bool:
        """Whether the log reaches the kept checkpoint. Raises if it departs from it."""
        assert self._held
        held, note = Checkpoint.of(self._held), Note.parse(self._held)
        if not any(era.key.name == held.origin for era in self.eras):
            raise Tampered(f"The checkpoint that you kept is of another log, {held.origin}.")
        if held.size > self.tree.size:
            return False
        if not any(note.signed_by(era.key) for era in self.eras):
            raise Tampered("The checkpoint that you kept is signed by none of this log's keys.")
        if held.root != self._held_root:
            raise Tampered(
                f"The log's first {held.size:,} leaves are not those of the checkpoint that you "
                "kept. History has been rewritten."
            )
        return True
