"""Reading an organisation's Merkle log: leaves, checkpoints and proofs. This needs no key."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ..database import connection
from ..errors import Invalid, NotFound, Tampered
from ..tlog import leaves, merkle, notes

_PAGE = 5000
_END = 2**63 - 1


class LeafRow(NamedTuple):
    position: int
    stream: str | None
    seq: int | None
    data: bytes
    hashes: bytes


class Inclusion(NamedTuple):
    position: int
    leaf: bytes
    hashes: list[bytes]
    note: str


def size(org: str) -> int:
    """How many leaves there are, signed or not."""
    rows = connection().execute("SELECT max(index) + 1 FROM ledger_leaf WHERE org = %s", [org])
    return next(rows)[0] or 0


def rows(org: str, end: int = _END) -> Iterator[LeafRow]:
    after = -_END
    while page := (
        connection()
        .execute(
            "SELECT index, stream, seq, data, hashes FROM ledger_leaf"
            " WHERE org = %s AND index > %s AND index < %s ORDER BY index LIMIT %s",
            [org, after, end, _PAGE],
            binary=True,
        )
        .fetchall()
    ):
        yield from map(LeafRow._make, page)
        after = page[-1][0]


def _stored(org: str, start: int, end: int) -> bytes:
    offset = ((end - start).bit_length() - 1) * merkle.HASH_BYTES
    found = connection().execute(
        "SELECT hashes FROM ledger_leaf WHERE org = %s AND index = %s", [org, end - 1], prepare=True
    )
    for (hashes,) in found:
        return bytes(hashes[offset : offset + merkle.HASH_BYTES])
    raise Tampered(f"Leaf {end - 1} of the log is missing.")


def frontier(org: str) -> merkle.Frontier:
    return merkle.Frontier.resume(size(org), partial(_stored, org))


def latest(org: str) -> str | None:
    """The newest signed checkpoint."""
    found = connection().execute(
        "SELECT note FROM ledger_checkpoint WHERE org = %s ORDER BY size DESC LIMIT 1", [org]
    )
    return next((note for (note,) in found), None)


def checkpoint_at(org: str, tree_size: int | None = None) -> str:
    """The checkpoint of this size, or the newest."""
    if tree_size is None:
        if note := latest(org):
            return note
        raise NotFound("Nothing is sealed yet. Run `fdeledger checkpoint`.")
    for _, note in checkpoints(org, tree_size - 1, 1):
        if notes.Checkpoint.of(note).size == tree_size:
            return note
    raise NotFound(f"No checkpoint of size {tree_size} was signed. Its size is its second line.")


def checkpoints(org: str, after: int = -_END, limit: int = _PAGE) -> list[tuple[int, str]]:
    """A page of signed notes with their sizes, oldest first."""
    found = connection().execute(
        "SELECT size, note FROM ledger_checkpoint WHERE org = %s AND size > %s"
        " ORDER BY size LIMIT %s",
        [org, min(after, _END), limit],
    )
    return list(found)


def key_at(org: str, tree_size: int = _END) -> notes.Verifier | None:
    """The key that signs a tree of this size, as the database has it."""
    found = connection().execute(
        "SELECT data FROM ledger_leaf WHERE stream IS NULL AND org = %s AND index < %s"
        " ORDER BY index DESC LIMIT 1",
        [org, tree_size],
    )
    for (data,) in found:
        if isinstance(leaf := leaves.parse(data), leaves.KeyLeaf):
            return leaf.key
    return None


def last_leaf(org: str, stream: str, tree_size: int = _END) -> LeafRow | None:
    found = connection().execute(
        "SELECT index, stream, seq, data, hashes FROM ledger_leaf"
        " WHERE stream = %s AND org = %s AND index < %s ORDER BY index DESC LIMIT 1",
        [stream, org, tree_size],
        prepare=True,
    )
    return next(map(LeafRow._make, found), None)


def sealed_heads(org: str, tree_size: int) -> dict[str, int]:
    """How many of each stream's events a tree of this size covers."""
    found = connection().execute(
        "SELECT stream, max(seq) FROM ledger_leaf"
        " WHERE org = %s AND index < %s AND stream IS NOT NULL GROUP BY stream",
        [org, tree_size],
    )
    return dict(found)


def inclusion(org: str, stream: str, tree_size: int | None = None) -> Inclusion:
    """Proof that a stream's last leaf is in a checkpoint."""
    note = checkpoint_at(org, tree_size)
    signed = notes.Checkpoint.of(note).size
    if (leaf := last_leaf(org, stream, signed)) is None:
        raise NotFound(f"The checkpoint of size {signed} holds nothing of that stream.")
    proof = merkle.prove_inclusion(leaf.position, signed, partial(_stored, org))
    return Inclusion(leaf.position, leaf.data, proof, note)


def consistency(org: str, old: int, new: int) -> list[bytes]:
    """Proof that the tree of size `new` only added to the tree of size `old`."""
    if not 0 < old <= new <= size(org):
        raise Invalid(f"The sizes must rise, from 1 to {size(org)}: {old} and {new} do not.")
    return merkle.prove_consistency(old, new, partial(_stored, org))
