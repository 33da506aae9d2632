"""Commands and file operations in a run's workspace."""

import posixpath
from typing import Literal

from fdeledger.engagement.base import Blobs, Frozen, digest
from fdeledger.engagement.events.system import Changes, CommandRun, Entry, SystemChanged, Tree
from fdeledger.engagement.record import Key
from fdeledger.errors import Forbidden, Invalid, NotFound
from sandboxes import paths
from sandboxes.doors import Doors
from sandboxes.journal import Journal
from sandboxes.snapshot import check_limits
from sandboxes.world import Command

from .desk import Desk
from .retries import undo_earlier_attempt
from .session import Session, request_key

MAX_COMMAND_SECONDS = 1800
MAX_ARGUMENT_BYTES = 120_000  # Linux takes 128 KB in one argument
MAX_COMMAND_BYTES = 1_000_000
MAX_ARGUMENTS = 8000  # bubblewrap takes 9,000, its own included


class File(Frozen):
    path: str
    kind: Literal["file", "folder", "link"]
    size: int


def execute(
    session: Session,
    command: Command,
    key: str | None = None,
    doors: Doors | None = None,
    *,
    resumes: bool = False,
) -> CommandRun:
    """Run a command. `view.ran` shows the result to a participant.

    One that `resumes` goes on, after a crash, from the files that it had changed by then.
    """
    try:
        words = [word.encode(errors="surrogateescape") for word in command.argv]
    except UnicodeEncodeError:
        raise Invalid("The command is not valid Unicode.") from None
    if not words or not words[0] or any(b"\0" in word for word in words):
        raise Invalid("A command needs a program to run, and cannot hold a NUL character.")
    if max(map(len, words)) > MAX_ARGUMENT_BYTES or sum(map(len, words)) > MAX_COMMAND_BYTES:
        raise Invalid("The command is too long. Write long text to a file instead.")
    if len(words) > MAX_ARGUMENTS:
        raise Invalid(f"A command takes {MAX_ARGUMENTS:,} arguments at most. Use a script instead.")
    given = digest(command.stdin) if isinstance(command.stdin, bytes) else None
    request = request_key(key, "exec", list(command.argv), given)
    record = session.recall(request)
    if record is None:
        session.require_open()
        if key is not None and not resumes:
            undo_earlier_attempt(session, key)
        with session.faults_recorded("command"):
            desk = {"desk": Desk(session, key)}
            record = session.stage.execute(command, {**desk, **(doors or {})}, request)
    assert isinstance(record.event, CommandRun)
    return record.event


def _recorded(path: str) -> str:
    """A participant's path, as events hold it."""
    Blobs().add(path)
    plain = posixpath.normpath(path.removeprefix("/workspace/"))
    parts = plain.split("/")
    if "\0" in plain or parts[0] in ("", ".", "..") or max(len(p.encode()) for p in parts) > 255:
        raise Invalid(f"{path[:200]!r} is not the path of a file inside the workspace.")
    recorded = paths.WORKSPACE + paths.escape(plain)
    check_limits(0, 0, 0, recorded)  # first, since listing a path's folders is quadratic
    return recorded


def _shown(path: str) -> str:
    name = paths.unescape(path.removeprefix(paths.WORKSPACE))
    return name.encode(errors="surrogateescape").decode(errors="replace")


def list_files(tree: Tree) -> list[File]:
    return [
        File(path=_shown(path), kind=entry.kind, size=entry.size)
        for path, entry in sorted(tree.items())
        if path.startswith(paths.WORKSPACE)
    ]


def read_file(journal: Journal, path: str, tree: Tree | None = None) -> bytes:
    """A file as last recorded, or as it is in `tree`. Links are not followed."""
    entry = (journal.run.files if tree is None else tree).get(_recorded(path))
    if entry is None:
        raise NotFound(f"There is no file {path!r} in the workspace.")
    if entry.kind != "file":
        raise Invalid(f"{path!r} is a {entry.kind}, not a file.")
    return journal.blob(entry.digest)


def _writable(session: Session, path: str) -> str:
    session.require_open()
    target = _recorded(path)
    if paths.is_read_only(target):
        raise Forbidden(f"{path!r} cannot be changed: {', '.join(paths.READ_ONLY)} are read-only.")
    return target


def _write(session: Session, path: str, content: bytes, request: Key | None) -> None:
    target, files, blobs = _writable(session, path), session.run.files, Blobs()
    changes: Changes = {}
    for folder in paths.parents(target):
        if folder not in files:
            changes[folder] = Entry("folder", 0o755)
        elif files[folder].kind != "folder":
            raise Invalid(f"Cannot write {path!r}: {_shown(folder)!r} is not a folder.")
    old = files.get(target)
    if old and old.kind == "folder":
        raise Invalid(f"Cannot write {path!r}: it is a folder.")
    total = sum(entry.size for entry in files.values()) + len(content) - (old.size if old else 0)
    check_limits(len(files) + len(changes) + (old is None), total, len(content), target)
    mode = old.mode if old and old.kind == "file" else 0o644
    changes[target] = Entry("file", mode, blobs.add(content), len(content))
    session.record([SystemChanged(by="participant", changes=changes)], blobs, request)


def write_file(session: Session, path: str, content: bytes | str, key: str | None = None) -> None:
    """Create or replace a file, making its folders. This needs no sandbox."""
    blobs = Blobs()
    name = blobs.add(content)
    request = request_key(key, "write", path, name)
    if session.recall(request) is None:
        _write(session, path, blobs[name], request)


def edit_file(
    session: Session,
    path: str,
    old_text: str,
    new_text: str,
    replace_all: bool = False,
    key: str | None = None,
) -> None:
    request = request_key(key, "edit", path, old_text, new_text, replace_all)
    if session.recall(request):
        return
    blobs = Blobs()
    old, new = blobs[blobs.add(old_text)], blobs[blobs.add(new_text)]
    content = read_file(session, path)
    found = content.count(old) if old else 0
    if found == 0:
        raise Invalid(f"The text to replace is not in {path!r}.")
    if found > 1 and not replace_all:
        raise Invalid(f"That text is in {path!r} {found} times. Give more of it, or replace all.")
    check_limits(0, 0, len(content) + found * (len(new) - len(old)), "")
    _write(session, path, content.replace(old, new), request)


def delete_file(session: Session, path: str, key: str | None = None) -> None:
    """Remove a file, a link, or a folder with all that is in it."""
    request = request_key(key, "delete", path)
    if session.recall(request):
        return
    target = _writable(session, path)
    gone = [other for other in session.run.files if f"{other}/".startswith(f"{target}/")]
    if not gone:
        raise NotFound(f"There is no file {path!r} in the workspace.")
    changes: Changes = dict.fromkeys(sorted(gone))
    session.record([SystemChanged(by="participant", changes=changes)], {}, request)
