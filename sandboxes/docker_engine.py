"""Containers on a Docker engine, each running one command under `inside/docker_init.py`."""

import os
import select
import socket
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import docker
from docker.errors import APIError, DockerException, NotFound
from docker.types import HostConfig, LogConfig, Ulimit
from docker.types import Mount as EngineMount
from docker.utils.socket import frames_iter

from fdeledger.errors import HarnessFault

from . import box as boxes
from .box import Mount, Usage
from .doors import listening
from .inside.docker_init import HOST, REPORT, RUNNING
from .supervise import KILLED

LABEL = "fdeledger.sandboxes"
START_SECONDS = 120
STALE_SECONDS = 2 * START_SECONDS


@contextmanager
def _faults(doing: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        cause = error.explanation if isinstance(error, APIError) else error
        raise HarnessFault(f"Docker could not {doing}: {cause}") from error


def user() -> tuple[int, int]:
    return boxes.owner() or (os.geteuid(), os.getegid())


@contextmanager
def private_socket() -> Iterator[tuple[socket.socket, Path]]:
    """A listener to mount in one container."""
    folder, name = boxes.boxes_folder("docker"), uuid.uuid4().hex
    with listening(folder, name) as listener:
        yield listener, folder / name


def ready(seconds: float, *descriptors: int) -> set[int]:
    """Those that can be read, or have closed."""
    waiting = select.poll()
    for descriptor in descriptors:
        waiting.register(descriptor, select.POLLIN)
    return {descriptor for descriptor, _ in waiting.poll(max(0, seconds) * 1000)}


def _confined(mounts: Sequence[Mount], network: str) -> dict[str, Any]:
    """What holds even if the image's own Python is hostile."""
    ulimits = {"data": boxes.MAX_MEMORY_BYTES, "fsize": boxes.MAX_FILE_BYTES, "core": 0}
    # Above the supervisor's limit, which can name the cause where the kernel cannot.
    memory = boxes.MAX_MEMORY_BYTES * 5 // 4
    return {
        "mounts": [
            EngineMount(target, str(source), "bind", read_only=not writable)
            for source, target, writable in mounts
        ],
        "network_mode": network,
        "ipc_mode": "private",
        "read_only": True,
        "cap_drop": ["ALL"],
        "security_opt": ["no-new-privileges"],
        "pids_limit": boxes.MAX_PROCESSES,
        "mem_limit": memory,
        "memswap_limit": memory,
        "shm_size": boxes.SHARED_MEMORY_BYTES,
        "ulimits": [Ulimit(name=name, soft=most, hard=most) for name, most in ulimits.items()],
        "log_config": LogConfig(type="none"),
        "init": False,
        "auto_remove": True,
    }


class Engine:
    """The engine that `DOCKER_HOST` names, or the machine's own. It must share this file system."""

    def __init__(self) -> None:
        with _faults("be reached"):
            self._client = docker.from_env(timeout=START_SECONDS)
            self._api = self._client.api
            self._remove_unstarted()

    def _remove_unstarted(self) -> None:
        """A holder killed between making a container and starting it leaves one that never ran."""
        stale = time.time() - STALE_SECONDS
        ours = {"label": f"{LABEL}={boxes.boxes_folder('docker')}", "status": "created"}
        for container in self._api.containers(all=True, filters=ours):
            if container["Created"] < stale:
                self.remove(container["Id"])

    def image(self, name: str) -> tuple[str, dict[str, str]]:
        """An image's id and environment. Nothing is ever pulled."""
        with _faults(f"read the image {name!r}"):
            try:
                found = self._client.images.get(name).attrs
            except NotFound:
                raise HarnessFault(f"Docker has no image {name!r}. Pull or build it.") from None
        config = found.get("Config") or {}
        if config.get("Volumes"):
            raise HarnessFault(
                f"The image {name!r} declares a VOLUME, which no disk limit would cover. "
                "Build it without one."
            )
        return found["Id"], dict(line.partition("=")[::2] for line in config.get("Env") or ())

    def run(
        self,
        image: str,
        mounts: Sequence[Mount],
        descriptors: Sequence[int],
        beside: "Container | None" = None,
    ) -> "Container":
        """Start a container, on the network of the one `beside` it, or else with none."""
        with _faults("start a sandbox"), private_socket() as (listener, path):
            mounts = [*mounts, Mount(path, HOST)]
            network = f"container:{beside.id}" if beside else "none"
            container_id = self._api.create_container(
                image,
                entrypoint=["python3", "-ISB", f"{boxes.TOOLS}/docker_init.py"],
                user="{}:{}".format(*user()),
                hostname=None if beside else "workspace",
                working_dir="/",
                labels={LABEL: str(path.parent)},
                healthcheck={"Test": ["NONE"]},
                host_config=HostConfig(self._api.api_version, **_confined(mounts, network)),
                use_config_proxy=False,  # the host's proxy settings can hold passwords
            )["Id"]
            try:
                line = self._start(container_id, listener)
                socket.send_fds(line, [b"!"], descriptors)
            except BaseException:
                self.remove(container_id)
                raise
        return Container(self, container_id, line)

    def _start(self, container_id: str, listener: socket.socket) -> socket.socket:
        errors: Any = self._api.attach_socket(container_id, {"stderr": 1, "stream": 1})
        with closing(errors), closing(errors._response):
            self._api.start(container_id)
            spoke = ready(START_SECONDS, listener.fileno(), errors.fileno())
            if listener.fileno() in spoke or (spoke and ready(1, listener.fileno())):
                return listener.accept()[0]
            frames = frames_iter(errors, tty=False)  # type: ignore[no-untyped-call]
            said = next(frames, (2, b""))[1] if spoke else b"It hung."
        raise HarnessFault(
            "A container did not start. Its image needs /bin/sh and Python 3.9 or later, and the "
            f"engine must not remap users. {said.decode(errors='replace').strip()[-600:]}"
        )

    def remove(self, container_id: str) -> None:
        """End a container, and return once it has gone."""
        with _faults("remove a sandbox"), suppress(NotFound):
            try:
                self._api.remove_container(container_id, v=True, force=True)
            except APIError as error:
                if error.status_code != 409:  # the engine is already removing it
                    raise
                self._api.wait(container_id, START_SECONDS, "removed")


class Container:
    """It lives only while `line` is open, so it goes when its holder does, however that dies."""

    def __init__(self, engine: Engine, container_id: str, line: socket.socket) -> None:
        self.id, self.line = container_id, line
        self._engine = engine
        self._status: int | None = None
        self._usage = Usage(0, 0)
        self._asked = False

    def _hear(self, seconds: float) -> bool:
        if self._status is not None or not ready(seconds, self.line.fileno()):
            return False
        report = b""
        with suppress(ConnectionError):
            report = self.line.recv(REPORT.size, socket.MSG_DONTWAIT)
        if len(report) == REPORT.size:
            status, *usage = REPORT.unpack(report)
            self._status = None if status == RUNNING else status & 0xFF
            self._usage, self._asked = Usage(*usage), False
        else:
            self._status = KILLED
        return True

    def usage(self) -> Usage:
        if not self._asked:
            self._asked = True
            with suppress(OSError):
                self.line.send(b"?", socket.MSG_DONTWAIT)
        self._hear(0.1)
        return self._usage

    def wait(self, seconds: float) -> int | None:
        deadline = time.monotonic() + seconds
        while self._hear(deadline - time.monotonic()) and time.monotonic() < deadline:
            pass
        return self._status

    def close(self) -> None:
        self.line.close()
        self._engine.remove(self.id)
