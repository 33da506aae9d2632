"""What case code gets as `sys.executable`: Python, in a box that cannot see the case."""

from __future__ import annotations

import os
import stat
import sys

SHARED = ("/workspace", "/tmp")


def is_shared(path: str) -> bool:
    return any(path == folder or path.startswith(folder + "/") for folder in SHARED)


def is_harmless(path: str) -> bool:
    """Whether case code may open this: a file or a folder, or a link to one, among those shared."""
    try:
        mode = os.lstat(path).st_mode
    except OSError:
        return True
    if stat.S_ISLNK(mode):
        return is_shared(os.path.realpath(path))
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
            for entry in list(os.scandir(folder)):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif not entry.is_file(follow_symlinks=False) and not is_harmless(entry.path):
                    os.chmod(folder, 0o700)
                    os.unlink(entry.path)
                    os.chmod(folder, mode | 0o500)
        except FileNotFoundError:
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
