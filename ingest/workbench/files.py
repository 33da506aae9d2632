"""The workspace as a tree, and how it differs from the start."""

from itertools import pairwise
from typing import Literal, NamedTuple

from fdeledger.engagement.events.system import Entry, Tree
from sandboxes import paths

from ..runs import workspace

MAX_LISTED = 1500
MAX_TEXT_BYTES = 2**20  # for the editor and the diff
Change = Literal["added", "changed", "removed"]


class Node(NamedTuple):
    path: str
    name: str
    kind: str
    version: str
    change: Change | None
    closes: range  # once for each folder that ends after this node


class Listing(NamedTuple):
    nodes: list[Node]
    left_out: int


class Difference(NamedTuple):
    path: str
    change: Change
    version: str
    remark: str | None  # in place of a diff


class Differences(NamedTuple):
    files: list[Difference]
    total: int


def _change(old: Entry | None, new: Entry | None) -> Change | None:
    if old == new:
        return None
    return "added" if old is None else "removed" if new is None else "changed"


def _shown(path: str, entry: Entry) -> str:
    return workspace.list_files({path: entry})[0].path


def tree(now: Tree, first: Tree, find: str = "") -> Listing:
    """Depth first, folders before files. Past the limit, the deepest are left out."""
    names = {path: _shown(path, now[path]) for path in now if path.startswith(paths.WORKSPACE)}
    found = {path for path, name in names.items() if find.casefold() in name.casefold()}
    if find:
        found.update(*map(paths.parents, found))

    def place(path: str) -> list[tuple[bool, str]]:
        *folders, name = path.split("/")
        return [*((False, folder) for folder in folders), (now[path].kind != "folder", name)]

    kept = sorted(found, key=lambda path: (path.count("/"), path))[:MAX_LISTED]
    nodes = []
    for path, following in pairwise([*sorted(kept, key=place), paths.WORKSPACE]):
        entry, name = now[path], names[path]
        is_folder = entry.kind == "folder"
        change = None if is_folder else _change(first.get(path), entry)
        closes = range(path.count("/") + is_folder - following.count("/"))
        nodes.append(Node(name, name.rpartition("/")[2], entry.kind, entry.digest, change, closes))
    return Listing(nodes, len(found) - len(kept))


def _remark(old: Entry | None, new: Entry | None) -> str | None:
    sides = [side for side in (old, new) if side]
    if any(side.kind == "link" for side in sides):
        return "This is a link."
    if old and new and old.digest == new.digest:
        return f"Its mode went from {old.mode:o} to {new.mode:o}."
    if any(side.size > MAX_TEXT_BYTES for side in sides):
        return "It is too large to compare here."
    return None


def changes(now: Tree, first: Tree) -> Differences:
    found = []
    for path in sorted(now.keys() | first.keys()):
        old, new = (
            entry if entry and entry.kind != "folder" else None
            for entry in (first.get(path), now.get(path))
        )
        change, entry = _change(old, new), new or old
        if change and entry and path.startswith(paths.WORKSPACE):
            found.append(Difference(_shown(path, entry), change, entry.digest, _remark(old, new)))
    return Differences(found[:MAX_LISTED], len(found))
