"""What case code gets as `sys.executable`: Python, in a box that cannot see the case."""

from __future__ import annotations

import errno
import os
import stat
import sys

SHARED = ("/workspace", "/tmp")
MAX_LINKS = 40  # in one path, as in Linux


def is_shared(path: str) -> bool:
    return any(path == folder or path.startswith(folder + "/") for folder in SHARED)


def resolve(path: str) -> str | None:
    """Where a path leads, or None if a link in the shared folders takes it outside them.

    `realpath` will not do: it passes through /proc, which differs between processes, and takes
    a path that has grown too long for one without links.
    """
    ahead = (path if path.startswith("/") else f"{os.getcwd()}/{path}").split("/")[::-1]
    here, led, links = "", False, 0
    while ahead:
        part = ahead.pop()
        if part in ("", "."):
            continue
        here = here.rpartition("/")[0] if part == ".." else f"{here}/{part}"
        if led and here and not is_shared(here):
            return None
        try:
            target = os.readlink(here)
        except OSError as error:
            if is_shared(here) and error.errno in (errno.ENAMETOOLONG, errno.EACCES):
                return None
            continue
        led, links = led or is_shared(here), links + 1
        if links > MAX_LINKS:
            return None
        here = "" if target.startswith("/") else here.rpartition("/")[0]
        ahead += target.split("/")[::-1]
    return None if led and not here else here


def is_harmless(path: str) -> bool:
    """Whether case code may open this: no participant's special file, nor their link out."""
    real = resolve(path)
    if real is None or not is_shared(real):
        return real is not None
    try:
        mode = os.lstat(real).st_mode
    except OSError:
        return True
    return stat.S_ISREG(mode) or stat.S_ISDIR(mode)


def sweep() -> None:
    """Remove special files, and links that leave the shared folders.

    Case code reads what participants wrote, and would follow such a link to its own answers.
    """
    folders = list(SHARED)
    while folders:
        folder = folders.pop()
        try:
            mode = os.lstat(folder).st_mode & 0o777
            if mode & 0o500 != 0o500:
                os.chmod(folder, mode | 0o500)
            entries = list(os.scandir(folder))
        except OSError:
            continue  # gone, or too deep for any path to reach
        for entry in entries:
            try:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif not entry.is_file(follow_symlinks=False) and not is_harmless(entry.path):
                    os.chmod(folder, 0o700)
                    os.unlink(entry.path)
                    os.chmod(folder, mode | 0o500)
            except OSError:
                continue


def environment() -> dict[str, str]:
    """What delivered code may see of the environment that case code gave it."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("FDEGYM_", "LD_")) and not name.endswith(("_API_KEY", "_TOKEN"))
    }
    return {**kept, "PATH": "/opt/bin:/usr/local/bin:/usr/bin:/bin", "PYTHONHASHSEED": "0"}


def working_folder() -> str:
    return os.getcwd() if is_shared(os.getcwd()) else SHARED[0]


def nested(bubblewrap: list[str], python: list[str]) -> None:
    """Run the arguments inside a second bubblewrap. They choose no mount."""
    command = [*bubblewrap, "--chdir", working_folder(), "--", *python, *sys.argv[1:]]
    os.chdir("/")
    child = os.posix_spawn(command[0], command, environment(), setsigdef=(13, 25))
    os.closerange(0, 2)  # so that the case sees the pipes close when the delivery closes them
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    sweep()
    os._exit(status if status >= 0 else 128 - status)
