"""Running a case's code and a participant's commands, each in its own kind of box."""

import json
import select
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fdeledger.errors import HarnessFault, Invalid
from fdeledger.home import build_once

from . import doors as doorways
from .backends import backend
from .box import LAUNCHER, TOOLS, WORKSPACE, Box, Mount, boxes_folder, has_room, require_room, tools
from .case import Case
from .doors import Doors
from .instance import GATEWAY_PORT, Instance
from .site import Site
from .supervise import KILLED, Ended, supervise

CASE_SECONDS = 1800
SERVICE_START_SECONDS = 30
MAX_RESULT_BYTES = 32 * 2**20
DEFAULT_COMMAND_SECONDS = 300


class CaseFailed(HarnessFault):
    """Case code failed. The text can quote the case: keep it from participants."""

    code = "case_failed"


class OverrunLimit(CaseFailed):
    """Case code and the delivered code that it ran passed a limit between them."""

    def __init__(self, case: str, operation: str, outcome: str) -> None:
        self.limit = outcome.replace("_", " ")
        super().__init__(f"{case}: `{operation}` passed its {self.limit}.")


@dataclass(frozen=True)
class Command:
    """Something that a participant runs in the workspace."""

    argv: Sequence[str]
    stdin: bytes | int = b""
    seconds: float = DEFAULT_COMMAND_SECONDS
    echo: Callable[[int, bytes], None] | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    mounts: Sequence[Mount] = ()  # a command agent's own program
    image: str | None = None


def _unpacked(case: Case) -> Path:
    def fill(draft: Path) -> None:
        for path, (mode, data) in case.files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_bytes(data)
            (draft / path).chmod(mode & 0o755 | 0o600)

    return build_once(boxes_folder("cases") / case.digest, fill)


def draw(case: Case, variant: str, seed: str) -> Instance:
    """One instance of a task. Seed 0 leaves the variant as written."""
    parameters = case.parameters(variant)
    if "draw.py" in case.files:
        if seed != "0":
            with Site.temporary() as site:
                parameters = World(Instance(case, variant, parameters), site).call(
                    "draw", seed=seed
                )
            if not isinstance(parameters, dict):
                raise Invalid(f"{case.id}/draw.py: draw() must return the parameters, as a dict.")
        parameters["seed"] = seed
    return Instance(case, variant, parameters)


class World:
    def __init__(self, instance: Instance, site: Site) -> None:
        self.instance, self.site = instance, site
        self._served: dict[int, str] = {}  # while a command runs: each service's socket, by port

    def _case_box(self, scratch: str, mounts: Sequence[Mount]) -> Box:
        folder = self.site.folder
        return Box(
            ["python3", "-s", f"{TOOLS}/case_process.py"],
            [
                tools(),
                Mount(_unpacked(self.instance.case), "/case"),
                Mount(folder("workspace"), WORKSPACE, True),
                Mount(folder("state"), "/state", True),
                Mount(folder("logs"), "/logs", True),
                Mount(self.site.fresh(scratch), "/tmp", True),
                *mounts,
            ],
            {
                "FDEGYM_VARIANT": self.instance.variant,
                "FDEGYM_VARIANT_PARAMS": json.dumps(self.instance.parameters),
            },
            cwd="/case",
            runs_case=True,
        )

    def _request(self, operation: str, **arguments: object) -> bytes:
        ports = self.instance.service_ports
        services = [
            {"name": one.name, "script": one.script, "port": ports[one.name]}
            for one in self.instance.case.settings.services
            if ports[one.name] not in self._served
        ]
        request = {"operation": operation, "services": services, "launcher": LAUNCHER, **arguments}
        return json.dumps(request).encode() + b"\n"

    def _bridges(self, doors: Doors) -> tuple[dict[int, str], list[Mount]]:
        """The sockets that a new box is to reach as loopback ports, and the mount for them."""
        gateway = {GATEWAY_PORT: "/run/doors/llm"} if "llm" in doors else {}
        services = [Mount(self.site.folder("services"), "/run/services")] if self._served else []
        return self._served | gateway, services

    def _supervise(self, box: Box, **options: Any) -> Ended:
        """A full disk is our fault, unless the code has passed its own limit in filling it."""

        def overfull() -> bool:
            if self.site.overfull():
                return True
            require_room()
            return False

        require_room()
        ended = supervise(backend().start(box), overfull=overfull, **options)
        if ended.outcome != "disk_limit" and not has_room() and overfull():
            return ended._replace(status=KILLED, outcome="disk_limit")
        return ended

    def call(
        self,
        operation: str,
        doors: Doors | None = None,
        mounts: Sequence[Mount] = (),
        **arguments: object,
    ) -> Any:
        """Run one operation of `inside/case_process.py`, and give its result."""
        doors, door_folder = doors or {}, self.site.folder("case-doors")
        bridges, shared = self._bridges(doors)
        box = self._case_box("case-tmp", [Mount(door_folder, "/run/doors"), *shared, *mounts])
        with doorways.opened(door_folder, doors) as callers:
            ended = self._supervise(
                box,
                seconds=CASE_SECONDS,
                stdin=self._request(operation, bridges=bridges, **arguments),
                callers=callers,
                keep_stdout=MAX_RESULT_BYTES,
            )
        if ended.outcome != "exited":
            raise OverrunLimit(self.instance.case.id, operation, ended.outcome)
        return self._result(ended.stdout.kept(), ended.stderr.kept())

    def _result(self, reply: bytes, stderr: bytes) -> Any:
        case = self.instance.case.id
        try:
            parsed = json.loads(reply)
            if "error" in parsed:
                raise CaseFailed(f"{case}/{parsed['error']}")
            return parsed["result"]
        except (ValueError, LookupError, TypeError, RecursionError):
            last = stderr.decode(errors="replace").strip()[-600:]
            raise CaseFailed(f"{case}: the case's process gave no result. {last}") from None

    @contextmanager
    def _serving(self) -> Iterator[None]:
        """Keep the customer's development services up, each behind a socket."""
        if not self.instance.service_ports:
            yield
            return
        sockets = Mount(self.site.folder("services"), "/run/services", True)
        box = self._case_box("service-tmp", [sockets])
        with closing(backend().start(box)) as process:
            process.stdin.write(self._request("serve"))
            waiting = select.poll()
            waiting.register(process.stdout)
            ready = waiting.poll(SERVICE_START_SECONDS * 1000 * len(self.instance.service_ports))
            self._result(process.stdout.readline() if ready else b"", b"")
            ports = self.instance.service_ports
            self._served = {port: f"/run/services/{name}" for name, port in ports.items()}
            try:
                yield
            finally:
                self._served = {}
            process.stdin.close()
            process.wait(5)

    def run(self, command: Command, doors: Doors) -> Ended:
        """Run a participant's command, with the services up for as long as it lasts."""
        folder = self.site.folder
        with self._serving(), doorways.opened(folder("doors"), doors) as callers:
            bridges, shared = self._bridges(doors)
            mounts = [
                Mount(folder("workspace"), WORKSPACE, True),
                Mount(folder("scratch"), "/tmp", True),
                Mount(folder("doors"), "/run/doors"),
                *shared,
                *command.mounts,
            ]
            argv = list(command.argv)
            if bridges:
                mounts.append(tools())
                routes = ",".join(f"{port}={path}" for port, path in bridges.items())
                argv = ["python3", "-IS", f"{TOOLS}/bridge.py", routes, *argv]
            return self._supervise(
                Box(argv, mounts, command.environment, image=command.image),
                seconds=command.seconds,
                stdin=command.stdin,
                echo=command.echo,
                callers=callers,
            )
