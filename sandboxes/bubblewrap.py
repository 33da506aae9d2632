"""Sandboxes made with bubblewrap."""

import os
import shutil
import site
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from select import POLLIN, poll
from typing import TYPE_CHECKING

from fdeledger.errors import HarnessFault
from fdeledger.home import home, is_root, reachable_copy

from . import box as boxes
from .box import Box, Usage

if TYPE_CHECKING:
    import psutil

_ISOLATE = (
    *("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    *("--cap-drop", "ALL", "--die-with-parent", "--new-session", "--as-pid-1"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "workspace"),
    *("--proc", "/proc", "--dev", "/dev"),
    *("--size", str(boxes.SHARED_MEMORY_BYTES), "--tmpfs", "/dev/shm"),
)
_SEAL = ("--remount-ro", "/dev", "--remount-ro", "/")
# The limits are set inside, where they count this box's processes alone. The shell stays as
# process 1: when it exits, the kernel ends all the others before bubblewrap returns.
_LIMITED = (
    *("prlimit", f"--nproc={boxes.MAX_PROCESSES}", f"--data={boxes.MAX_MEMORY_BYTES}"),
    *(f"--fsize={boxes.MAX_FILE_BYTES}", "--core=0"),
    *("/bin/sh", "-c", '(exec "$@"); exit $?', "sh"),
)
# Two folders deep, because the packaged program looks for its libraries in `../../NAME.libs`.
_PROGRAM = "bubblewrap/bin/bwrap"
_ETC = boxes.etc(1000, 1000)


def _interpreter() -> tuple[str, list[str]]:
    """The Python that sandboxes run, and any mount that it needs."""
    if os.path.exists("/usr/bin/python3"):
        return "/usr/bin/python3", []
    prefix = Path(sys.base_prefix).resolve()
    program = f"{prefix}/bin/python{sys.version_info.major}.{sys.version_info.minor}"
    if prefix.is_relative_to("/usr"):
        return program, []
    return program, ["--ro-bind", str(reachable_copy(prefix, "site-packages", "test")), str(prefix)]


def _private_folders() -> Iterator[Path]:
    """Folders to cover wherever the system's mounts would show them."""
    yield from (Path(__file__).resolve().parents[1], home(), Path("/usr/src"))
    yield from map(Path, [*site.getsitepackages(), *site.getsitepackages([sys.base_prefix])])
    yield from Path("/usr").glob("lib/python3*/*-packages")
    yield from Path("/usr/local").glob("lib/python3*/*-packages")


def _system_mounts() -> list[str]:
    args = ["--ro-bind", "/usr", "/usr"]
    for folder in ("/bin", "/sbin", "/lib", "/lib64"):
        if os.path.islink(folder):
            args += ["--symlink", os.readlink(folder), folder]
        elif os.path.isdir(folder):
            args += ["--ro-bind", folder, folder]
    for path in ("/etc/alternatives", "/etc/ld.so.cache"):
        args += ["--ro-bind-try", path, path]
    return args


class Bubblewrap:
    name = "bubblewrap"

    def __init__(self, program: Path, libraries: Iterable[Path] = ()) -> None:
        self._copies = {f"{one.parent.name}/{one.name}": one for one in libraries}
        self._copies[_PROGRAM] = program
        self._python, python_mount = _interpreter()
        shown = [Path("/usr"), *map(Path, python_mount[2:])]
        system = _system_mounts()
        for name in ("python3", "python"):
            system += ["--symlink", self._python, f"/opt/bin/{name}"]
        self._inner = [*_ISOLATE, "--disable-userns", *system]
        self._inner += [arg for path in python_mount[2:] for arg in ("--ro-bind", path, path)]
        self._outer = [*_ISOLATE, "--unshare-net", *system, *python_mount]
        covered: list[Path] = []
        for folder in sorted({folder.resolve() for folder in _private_folders()}):
            visible = any(map(folder.is_relative_to, shown))
            if visible and folder.is_dir() and not any(map(folder.is_relative_to, covered)):
                covered.append(folder)
                self._outer += ["--tmpfs", str(folder), "--remount-ro", str(folder)]

    def _support(self) -> Path:
        """The launcher with its own bubblewrap, and the few files of /etc."""
        return boxes.support_folder("bwrap", self._support_files, self._copies)

    @cached_property
    def _support_files(self) -> dict[str, str]:
        shared = [arg for path in (boxes.WORKSPACE, "/tmp") for arg in ("--bind", path, path)]
        etc = [arg for name in _ETC for arg in ("--ro-bind", f"/etc/{name}", f"/etc/{name}")]
        inner = [f"{boxes.LAUNCHER}/{_PROGRAM}", *self._inner, *etc, *shared, *_SEAL]
        command = [*_LIMITED, self._python]
        launcher = (
            f"#!{self._python} -ISB\nimport sys\nsys.path.append({boxes.TOOLS!r})\n"
            f"import launcher\nlauncher.nested({inner!r}, {command!r})\n"
        )
        return {**_ETC, "python": launcher, "python3": launcher}

    def python(self) -> str:
        return self._python_version

    @cached_property
    def _python_version(self) -> str:
        banner = subprocess.check_output([self._python, "-V"], text=True).split()[1]
        return f"{banner} {sys.platform}-{os.uname().machine}"

    def start(self, box: Box) -> "Bubble":
        if box.image:
            raise HarnessFault("An image needs the Docker backend. Set FDELEDGER_SANDBOX=docker.")
        support = self._support()
        args = [str(support / _PROGRAM), *self._outer]
        args += (
            ["--ro-bind", str(support), boxes.LAUNCHER] if box.runs_case else ["--disable-userns"]
        )
        for name in _ETC:
            args += ["--ro-bind", str(support / name), f"/etc/{name}"]
        for source, target, writable in box.mounts:
            args += ["--bind" if writable else "--ro-bind", str(source), target]
        args += [*_SEAL, "--chdir", box.cwd, "--", *_LIMITED, *box.argv]
        if is_root():
            # Root would keep its capabilities in the box, and escape the limit on processes.
            user = str(boxes.SANDBOX_ID)
            drop = ["--reuid", user, "--regid", user, "--clear-groups"]
            args = [shutil.which("setpriv") or "setpriv", *drop, *args]
        try:
            return Bubble(args, {**boxes.ENVIRONMENT, **box.environment})
        except OSError as error:
            raise HarnessFault(f"Could not start a sandbox: {error}") from error


class Bubble:
    """Bubblewrap ends with the thread that started it, so start and close it on one thread."""

    def __init__(self, args: list[str], environment: dict[str, str]) -> None:
        with ExitStack() as held, boxes.pipes(held) as (ours, theirs):
            self._popen = subprocess.Popen(
                args,
                stdin=theirs[0],
                stdout=theirs[1],
                stderr=theirs[2],
                env=environment,
                cwd="/",
                umask=0o022,
                start_new_session=True,  # or Ctrl-C would look like the delivery's failure
            )
            self._held = held.pop_all()
        self.stdin, self.stdout, self.stderr = ours

    def _members(self, *, recursive: bool) -> "list[psutil.Process]":
        import psutil

        with suppress(psutil.Error):
            return psutil.Process(self._popen.pid).children(recursive)
        return []

    def usage(self) -> Usage:
        import psutil

        members, memory = self._members(recursive=True), 0
        for member in members:
            with suppress(psutil.Error):
                memory += member.memory_info().rss
        return Usage(len(members), memory)

    def wait(self, seconds: float) -> int | None:
        if self._popen.poll() is None:
            # Popen's own timed wait sleeps in steps, which would add to every command.
            exited = os.pidfd_open(self._popen.pid)
            watcher = poll()
            watcher.register(exited, POLLIN)
            watcher.poll(seconds * 1000)
            os.close(exited)
        return self._popen.poll()

    def close(self) -> None:
        deadline = time.monotonic() + 30
        while self._popen.poll() is None and time.monotonic() < deadline:
            import psutil

            for first in self._members(recursive=False):
                with suppress(psutil.Error):
                    first.kill()
            self.wait(0.2)
        self._popen.kill()
        self._popen.wait()
        self._held.close()
