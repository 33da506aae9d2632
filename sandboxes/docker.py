"""Sandboxes made with Docker. None is privileged, or holds the engine's socket."""

import os
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path

from fdeledger.errors import HarnessFault

from . import box as boxes
from .box import Box, Mount, Usage
from .docker_engine import Container, Engine, private_socket, ready, user
from .inside.docker_init import SIBLINGS, request_file
from .inside.launcher import SHARED
from .supervise import supervise

DEFAULT_IMAGE = "python:3.11-slim-bookworm"
# Delivered processes that one case may have running at once. Further ones wait their turn.
MAX_SIBLINGS = 16

_LAUNCH = f"import sys; sys.path.append({boxes.TOOLS!r}); import docker_launcher as d; d.main()"
_VERSION = "import os, sys; print(sys.version.split()[0], f'{sys.platform}-{os.uname().machine}')"


def _support() -> Path:
    launcher = f'#!/bin/sh\nPATH={boxes.ENVIRONMENT["PATH"]} exec python3 -ISBc "{_LAUNCH}" "$@"\n'
    files = {
        **{f"etc/{name}": text for name, text in boxes.etc(*user()).items()},
        "etc/resolv.conf": "",  # or the engine would show the host's
        "bin/python": '#!/bin/sh\nexec python3 "$@"\n',
        "launcher/python": launcher,
        "launcher/python3": launcher,
    }
    return boxes.support_folder("docker", files, {})


class Docker:
    name = "docker"

    def __init__(self) -> None:
        self._engine = Engine()
        # By id, so that moving the tag changes no run that is under way.
        name = os.environ.get("FDELEDGER_SANDBOX_IMAGE") or DEFAULT_IMAGE
        self._image = self._engine.image(name)[0]

    def python(self) -> str:
        return self._python_version

    @cached_property
    def _python_version(self) -> str:
        ended = supervise(self.start(Box(["python3", "-ISc", _VERSION], [], cwd="/")), seconds=60)
        if ended.status:
            raise HarnessFault(f"Python does not run in the sandbox image: status {ended.status}.")
        return ended.stdout.kept().decode().strip()

    def start(self, box: Box) -> "Boxed":
        image, environment = self._image, {**boxes.ENVIRONMENT, **box.environment}
        if box.image:
            image, own = self._engine.image(box.image)
            path = ":".join(filter(None, [own.get("PATH"), boxes.ENVIRONMENT["PATH"]]))
            environment = {**own, **boxes.ENVIRONMENT, "PATH": path, **box.environment}
        support = _support()
        system = [boxes.tools(), Mount(support / "bin", "/opt/bin")]
        system += [Mount(file, f"/etc/{file.name}") for file in (support / "etc").iterdir()]
        mounts = [*system, *(mount for mount in box.mounts if mount not in system)]
        with ExitStack() as held:
            if box.runs_case:
                listener, door = held.enter_context(private_socket())
                mounts += [
                    Mount(support / "launcher", boxes.LAUNCHER),
                    Mount(door, SIBLINGS),
                ]
            with (
                boxes.pipes(held) as (ours, theirs),
                request_file(list(box.argv), environment, box.cwd) as request,
            ):
                container = self._engine.run(image, mounts, [*theirs, request.fileno()])
            held.callback(container.close)
            siblings = None
            if box.runs_case:
                shared = [*system, *(mount for mount in box.mounts if mount.target in SHARED)]
                siblings = Siblings(
                    listener, lambda given: self._engine.run(image, shared, given, container)
                )
                held.callback(siblings.close)
            return Boxed(container, siblings, ours, held.pop_all())


class Siblings:
    """Answers a case's launcher, with a container for each delivered process.

    The launcher's request is passed on unread, so it can choose no mount, image or privilege.
    """

    def __init__(self, listener: socket.socket, run: Callable[[Sequence[int]], Container]) -> None:
        self.usage: dict[str, Usage] = {}
        self._faults: list[HarnessFault] = []
        self._listener, self._run = listener, run
        self._closing = os.eventfd(0)
        self._threads: list[threading.Thread] = []
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def _accept(self) -> None:
        while True:
            self._threads = [thread for thread in self._threads if thread.is_alive()]
            room = [self._listener.fileno()] if len(self._threads) < MAX_SIBLINGS else []
            found = ready(0.25, self._closing, *room)
            if self._closing in found:
                return
            if found:
                caller = self._listener.accept()[0]
                thread = threading.Thread(target=self._answer, args=[caller], daemon=True)
                self._threads.append(thread)
                thread.start()

    def _answer(self, launcher: socket.socket) -> None:
        with launcher, suppress(ConnectionError):
            try:
                self._serve(launcher)
            except HarnessFault as fault:
                self._faults.append(fault)

    def _serve(self, launcher: socket.socket) -> None:
        ends = {launcher.fileno(), self._closing}
        while not (found := ready(60, *ends)):
            pass
        if self._closing in found:
            return
        descriptors = socket.recv_fds(launcher, 1, 4)[1]
        try:
            if len(descriptors) != 4 or ready(0, *ends):
                return
            sibling = self._run(descriptors)
        finally:
            for descriptor in descriptors:
                os.close(descriptor)
        with closing(sibling):
            try:
                while not ends & ready(0.25, sibling.line.fileno(), *ends):
                    self.usage[sibling.id] = sibling.usage()
                    if (status := sibling.wait(0)) is not None:
                        launcher.send(bytes([status]))
                        return
            finally:
                self.usage.pop(sibling.id, None)

    def close(self) -> None:
        """Raises if the engine failed a delivery, since that must not count against it."""
        os.eventfd_write(self._closing, 1)
        self._acceptor.join()
        for thread in self._threads:
            thread.join()
        os.close(self._closing)
        if self._faults:
            raise self._faults[0]


class Boxed:
    """A container with its siblings, as one process tree."""

    def __init__(
        self, container: Container, siblings: Siblings | None, pipes: boxes.Pipes, held: ExitStack
    ) -> None:
        self.stdin, self.stdout, self.stderr = pipes
        self._container, self._siblings, self._held = container, siblings, held

    def usage(self) -> Usage:
        others = list(self._siblings.usage.values()) if self._siblings else []
        return Usage(*map(sum, zip(self._container.usage(), *others, strict=True)))

    def wait(self, seconds: float) -> int | None:
        return self._container.wait(seconds)

    def close(self) -> None:
        self._held.close()
