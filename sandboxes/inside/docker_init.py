"""Process 1 of a container: runs one command for the host, and lives no longer than the host.

The host sends four descriptors over a socket: the command's three streams, and a JSON request.
Each later message asks for a report. When the socket closes, for whatever reason, this process
exits, the kernel ends all the others, and the engine removes the container.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import select
import signal
import socket
import struct
import sys
from typing import IO

HOST = "/run/host"
SIBLINGS = "/run/siblings"  # only where case code runs
# The exit status or RUNNING, the number of processes, and their memory in bytes.
REPORT = struct.Struct("qqq")
RUNNING = -1
_PR_SET_DUMPABLE = 4


def request_file(argv: list[str], environment: dict[str, str], cwd: str) -> IO[bytes]:
    file = os.fdopen(os.memfd_create("request"), "r+b", 0)
    file.write(json.dumps([argv, environment, cwd]).encode())
    file.seek(0)
    return file


def _spawn(descriptors: list[int]) -> int:
    if child := os.fork():
        return child
    try:
        for stream in range(3):
            os.dup2(descriptors[stream], stream)
        with os.fdopen(descriptors[3], "rb", closefd=False) as file:
            argv, environment, cwd = json.load(file)
        for descriptor in descriptors:
            os.close(descriptor)
        os.setsid()
        os.chdir(cwd)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        # Through the shell, so that a missing program is reported as bubblewrap's boxes do it.
        os.execve("/bin/sh", ["sh", "-c", 'exec "$@"', "sh", *argv], environment)
    except OSError as error:
        os.write(2, f"{error}\n".encode())
    finally:
        os._exit(126)


def _usage() -> tuple[int, int]:
    members, pages = [name for name in os.listdir("/proc") if name.isdigit()], 0
    for member in members:
        with contextlib.suppress(OSError), open(f"/proc/{member}/statm") as sizes:
            pages += int(sizes.read().split()[1])
    return len(members), pages * os.sysconf("SC_PAGE_SIZE")


def _reap(child: int) -> int | None:
    """Collect those that have exited. If `child` is among them, end all and give its status."""
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == child:
            with contextlib.suppress(ProcessLookupError, ChildProcessError):
                os.kill(-1, signal.SIGKILL)
                while True:
                    os.wait()
            status = os.waitstatus_to_exitcode(ended[1])
            return status if status >= 0 else 128 - status
    return None


def main() -> None:
    if os.getpid() != 1:
        sys.exit("This runs only as a container's first process.")
    # The command has the same user. Now it can neither trace this process nor signal it.
    if ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0):
        sys.exit("Could not protect the container's first process.")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    exits, notify = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(notify, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    host = socket.socket(socket.AF_UNIX)
    host.connect(HOST)
    descriptors = socket.recv_fds(host, 1, 4)[1]
    if not descriptors:
        return
    child = _spawn(descriptors)
    for descriptor in descriptors:
        os.close(descriptor)
    while (status := _reap(child)) is None:
        ready = select.select([host.fileno(), exits], [], [])[0]
        if exits in ready:
            os.read(exits, 4096)
        if host.fileno() in ready:
            if not host.recv(1):
                return
            host.send(REPORT.pack(RUNNING, *_usage()))
    host.send(REPORT.pack(status, 0, 0))
    # Leaving with a question unread would reset the connection, and lose that report.
    while host.recv(1):
        pass


if __name__ == "__main__":
    main()
