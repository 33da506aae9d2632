"""The Merkle tree of RFC 6962, and its proofs."""

from collections.abc import Callable, Sequence
from hashlib import sha256

from ..errors import Tampered

HASH_BYTES = 32
EMPTY_ROOT = sha256().digest()

# The hash of a perfect subtree, given its first leaf and the leaf after its last.
Stored = Callable[[int, int], bytes]


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def _split(size: int) -> int:
    """The largest power of two below `size`."""
    return 1 << (size - 1).bit_length() - 1


class Frontier:
    """A tree's right edge: all that is needed to add leaves and to know the root."""

    def __init__(self) -> None:
        self.size = 0
        self._peaks: list[bytes] = []

    @classmethod
    def resume(cls, size: int, stored: Stored) -> "Frontier":
        frontier = cls()
        while frontier.size < size:
            start = frontier.size
            frontier.size += 1 << (size - start).bit_length() - 1
            frontier._peaks.append(stored(start, frontier.size))
        return frontier

    def add(self, data: bytes) -> list[bytes]:
        """Add a leaf. Gives the hashes of the perfect subtrees that end with it, smallest first."""
        completed = [leaf_hash(data)]
        while self.size >> len(completed) - 1 & 1:
            completed.append(node_hash(self._peaks.pop(), completed[-1]))
        self._peaks.append(completed[-1])
        self.size += 1
        return completed

    @property
    def root(self) -> bytes:
        root = self._peaks[-1] if self._peaks else EMPTY_ROOT
        for peak in reversed(self._peaks[:-1]):
            root = node_hash(peak, root)
        return root


def _subtree(start: int, end: int, stored: Stored) -> bytes:
    if (end - start).bit_count() == 1:
        return stored(start, end)
    middle = start + _split(end - start)
    return node_hash(stored(start, middle), _subtree(middle, end, stored))


def _descend(index: int, size: int, stop_at_edge: bool) -> tuple[int, list[tuple[int, int]]]:
    """Walk from the root towards a leaf: to the leaf, or to the first node that ends with it.

    Gives where that node starts, and the siblings on the way, from the bottom up.
    """
    start, end, siblings = 0, size, []
    while end - start > 1 and not (stop_at_edge and end == index + 1):
        middle = start + _split(end - start)
        if index < middle:
            siblings.append((middle, end))
            end = middle
        else:
            siblings.append((start, middle))
            start = middle
    return start, siblings[::-1]


def prove_inclusion(index: int, size: int, stored: Stored) -> list[bytes]:
    """RFC 6962, 2.1.1."""
    return [_subtree(*span, stored) for span in _descend(index, size, False)[1]]


def prove_consistency(old: int, size: int, stored: Stored) -> list[bytes]:
    """RFC 6962, 2.1.2."""
    start, siblings = _descend(old - 1, size, True)
    spans = [(start, old), *siblings] if start else siblings
    return [_subtree(*span, stored) for span in spans]


def check_inclusion(
    index: int, size: int, leaf: bytes, proof: Sequence[bytes], root: bytes
) -> None:
    """Raises `Tampered` unless the leaf with this hash is at `index` in the tree."""
    siblings = _descend(index, size, False)[1]
    if 0 <= index < size and len(proof) == len(siblings) and len(leaf) == HASH_BYTES:
        for (start, _), other in zip(siblings, proof, strict=True):
            leaf = node_hash(other, leaf) if start < index else node_hash(leaf, other)
        if leaf == root:
            return
    raise Tampered(f"Leaf {index} is not in the tree of size {size}.")


def check_consistency(
    old: int, size: int, proof: Sequence[bytes], old_root: bytes, root: bytes
) -> None:
    """Raises `Tampered` unless the tree only added leaves to the old one."""
    start, siblings = _descend(old - 1, size, True)
    hashes = list(proof) if start else [old_root, *proof]
    if 0 < old <= size and len(hashes) == len(siblings) + 1:
        before = after = hashes[0]
        for (first, _), other in zip(siblings, hashes[1:], strict=True):
            if first < start:
                before, after = node_hash(other, before), node_hash(other, after)
            else:
                after = node_hash(after, other)
        if (before, after) == (old_root, root):
            return
    raise Tampered(f"The tree of size {size} does not extend the one of size {old}.")
