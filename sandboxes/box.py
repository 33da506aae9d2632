"""What a sandbox is, whichever backend makes it."""

import functools
import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple, Protocol

from fdeledger.errors import HarnessFault
from fdeledger.home import build_once, is_root, own_folder, runtime

# Root hands sandboxes to this user, which owns nothing else and is not the database's.
SANDBOX_ID = 64201

MAX_PROCESSES = 256
MAX_MEMORY_BYTES = 4 * 2**30
MAX_FILE_BYTES = 512 * 2**20
SHARED_MEMORY_BYTES = 64 * 2**20
MIN_FREE_BYTES = 256 * 2**20

# Inside every sandbox.
TOOLS = "/opt/fde"
WORKSPACE = "/workspace"
# Inside those that run case code: `python` there starts delivered code in a box of its own.
LAUNCHER = "/opt/launcher"

ENVIRONMENT = {
    "PATH": "/opt/bin:/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
}


class Mount(NamedTuple):
    """Never mount inside a folder that a participant can write."""

    source: Path
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Box:
    """A process tree with a network of its own, that sees the system's programs and `mounts`."""

    argv: Sequence[str]
    mounts: Sequence[Mount]
    environment: Mapping[str, str] = field(default_factory=dict)  # added to ENVIRONMENT
    cwd: str = WORKSPACE
    runs_case: bool = False  # has LAUNCHER, whose boxes share /workspace, /tmp and the network
    image: str | None = None  # Docker only


class Usage(NamedTuple):
    processes: int
    memory_bytes: int


Pipes = tuple[IO[bytes], IO[bytes], IO[bytes]]


class Process(Protocol):
    stdin: IO[bytes]
    stdout: IO[bytes]
    stderr: IO[bytes]

    def usage(self) -> Usage: ...

    def wait(self, seconds: float) -> int | None:
        """The exit status, if the box ends in time. After `close`, nothing in it is alive."""

    def close(self) -> None:
        """End everything in the box, wait until it has ended, and leave nothing behind."""


class Backend(Protocol):
    name: str

    def python(self) -> str:
        """The version and platform of the Python inside."""

    def start(self, box: Box) -> Process: ...


def owner() -> tuple[int, int] | None:
    """Who must own what a sandbox writes to, if not this process's user."""
    return (SANDBOX_ID, SANDBOX_ID) if is_root() else None


def boxes_folder(name: str) -> Path:
    """A cache folder that sandboxes can be given parts of, and other users cannot enter."""
    group = (0, SANDBOX_ID) if is_root() else None
    return own_folder(own_folder(runtime() / "boxes", 0o710, group) / name, 0o710, group)


def has_room() -> bool:
    return shutil.disk_usage(runtime()).free >= MIN_FREE_BYTES


def require_room() -> None:
    """Code that fails for want of disk would pass for a bad delivery, so none is run near that."""
    if not has_room():
        raise HarnessFault(
            f"No space left on device: sandboxes need {MIN_FREE_BYTES >> 20} MiB free on the disk "
            "of fdeledger's home folder."
        )


@functools.cache
def _tools_version() -> str:
    files = sorted((Path(__file__).parent / "inside").glob("*.py"))
    return hashlib.sha256(b"\0".join(map(Path.read_bytes, files))).hexdigest()[:16]


def tools() -> Mount:
    """A copy of `inside/`, since the install folder holds the library and stays hidden."""

    def fill(draft: Path) -> None:
        for script in (Path(__file__).parent / "inside").glob("*.py"):
            shutil.copyfile(script, draft / script.name)

    return Mount(build_once(boxes_folder("tools") / _tools_version(), fill), TOOLS)


def etc(uid: int, gid: int) -> dict[str, str]:
    """The files that stand in for the host's own in /etc."""
    return {
        "passwd": f"engineer:x:{uid}:{gid}::/tmp:/bin/sh\n",
        "group": f"engineer:x:{gid}:\n",
        "hosts": "127.0.0.1 localhost workspace\n",
    }


def support_folder(kind: str, files: Mapping[str, str], copies: Mapping[str, Path]) -> Path:
    """A backend's own files and copies of its programs, where sandboxes can be given them."""

    def fill(draft: Path) -> None:
        for name, source in copies.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, draft / name)
        for name, text in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(text)
            (draft / name).chmod(0o755 if text.startswith("#!") else 0o644)

    made_of = json.dumps([files, [(str(one), one.stat().st_mtime) for one in copies.values()]])
    version = hashlib.sha256(made_of.encode()).hexdigest()[:16]
    return build_once(boxes_folder("tools") / f"{kind}-{version}", fill)


@contextmanager
def pipes(held: ExitStack) -> Iterator[tuple[Pipes, list[int]]]:
    """A box's three streams: our ends, which `held` closes, and its ends, to pass on in here."""
    ours: list[IO[bytes]] = []
    theirs = []
    with ExitStack() as passed:
        for mode in ("wb", "rb", "rb"):
            read, write = os.pipe()
            own, other = (write, read) if mode == "wb" else (read, write)
            ours.append(held.enter_context(open(own, mode, 0)))
            passed.callback(os.close, other)
            theirs.append(other)
            if ids := owner():
                os.fchown(other, *ids)  # or `> /dev/stderr` would be refused
        yield (ours[0], ours[1], ours[2]), theirs


def hand_over(path: Path | str) -> None:
    if ids := owner():
        os.chown(path, *ids, follow_symlinks=False)
