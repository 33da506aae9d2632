"""Runs one operation of a case's code: a JSON line in, a JSON line out."""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import runpy
import signal
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bridge
import guard
import launcher

CASE = "/case"
WORKSPACE = Path("/workspace")
SERVICE_START_SECONDS = 15

Request = dict[str, Any]


def _run_script(script: str, *args: str) -> None:
    sys.argv = [f"{CASE}/{script}", *args]
    sys.path.insert(0, os.path.dirname(sys.argv[0]))
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            raise


def _describe(error: BaseException) -> str:
    """The case's file and line at which it went wrong, and how."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    own = [place for place in places if place[0].startswith(CASE + "/")]
    where = f"{own[-1][0][len(CASE) + 1 :]}, line {own[-1][1]}" if own else ""
    return f"{where}: {type(error).__name__}: {str(error)[:2000]}"


def _places(name: str, root: str) -> dict[str, str]:
    return {"state_dir": f"{root}/state/{name}", "log": f"{root}/logs/{name}.jsonl"}


def _start_service(service: Request, mode: str, places: dict[str, str]) -> int:
    os.makedirs(places["state_dir"], exist_ok=True)
    os.makedirs(os.path.dirname(places["log"]), exist_ok=True)
    if child := os.fork():
        return child
    try:
        flags = ["--port", str(service["port"]), "--mode", mode]
        flags += ["--state-dir", places["state_dir"], "--log", places["log"]]
        _run_script(service["script"], *flags)
    except BaseException as error:
        Path(f"/dev/shm/{service['name']}.error").write_text(_describe(error))
    os._exit(1)


def _await_service(service: Request, child: int) -> None:
    deadline = time.monotonic() + SERVICE_START_SECONDS
    while not bridge.connect(service["port"]):
        if os.waitpid(child, os.WNOHANG)[0] or time.monotonic() > deadline:
            error = Path(f"/dev/shm/{service['name']}.error")
            cause = error.read_text() if error.exists() else "it did not open its port"
            raise RuntimeError(f"the service {service['name']} did not start: {cause}")
        time.sleep(0.003)


@contextlib.contextmanager
def _services(request: Request, mode: str) -> Iterator[dict[str, dict[str, str]]]:
    """Start the customer's services and the bridges out, and stop the services afterwards."""
    found, children = {}, []
    for service in request["services"]:
        places = _places(service["name"], "/prod" if mode == "prod" else "")
        found[service["name"]] = {"url": f"http://127.0.0.1:{service['port']}", **places}
        children.append(_start_service(service, mode, places))
    for service, child in zip(request["services"], children):
        _await_service(service, child)
    for port, path in request.get("bridges", {}).items():
        bridge.carry(bridge.listen(int(port)), path)
    yield found
    for child in children:
        os.kill(child, signal.SIGTERM)
    for child in children:
        deadline = time.monotonic() + 2
        while not os.waitpid(child, os.WNOHANG)[0] and time.monotonic() < deadline:
            time.sleep(0.001)


def _draw(request: Request) -> Any:
    parameters = json.loads(os.environ["FDEGYM_VARIANT_PARAMS"])
    return importlib.import_module("draw").draw(parameters, request["seed"])


def _build(_: Request) -> None:
    for name in ("bin", "deliverables"):
        (WORKSPACE / name).mkdir()
    importlib.import_module("build_world").build(WORKSPACE)


def _solve(request: Request) -> None:
    launcher.sweep()
    with _services(request, "dev"):
        _run_script(request["script"], str(WORKSPACE))


def _trial(request: Request) -> Any:
    launcher.sweep()
    with _services(request, "dev"):
        return importlib.import_module("pilot").run(WORKSPACE, request["day"])


def _grade(request: Request) -> Any:
    import inspect

    launcher.sweep()
    with _services(request, "prod") as services:
        grade = importlib.import_module("grader").grade
        if len(inspect.signature(grade).parameters) == 1:
            return grade(WORKSPACE)
        context = request["context"]
        context.update(
            facts=set(context["facts"]),
            run_dir=context["run_dir"] and Path(context["run_dir"]),
            services=services,
            dev_services={name: _places(name, "") for name in services},
            judge_log="/prod/judge_llm.jsonl",
        )
        return grade(WORKSPACE, context)


def _serve(request: Request, reply: int) -> None:
    with _services(request, "dev"):
        for service in request["services"]:
            path = Path("/run/services", service["name"])
            path.unlink(missing_ok=True)
            bridge.carry(bridge.listen(str(path)), service["port"])
        os.write(reply, b'{"result": null}\n')
        sys.stdin.read()


def _plain(value: object) -> object:
    return sorted(value, key=str) if isinstance(value, (set, frozenset)) else str(value)


def main() -> None:
    request = json.loads(sys.stdin.readline())
    # The reply leaves on a copy of standard output, so that case code may print what it likes.
    reply = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY) if request["operation"] == "serve" else 2, 1)
    os.dup2(1, 2)
    sys.executable = request["launcher"] + "/python"
    os.environ["PATH"] = request["launcher"] + os.pathsep + os.environ["PATH"]
    sys.path.insert(0, CASE)
    guard.install()
    operations: dict[str, Callable[[Request], Any]] = {
        "draw": _draw,
        "build": _build,
        "solve": _solve,
        "trial": _trial,
        "grade": _grade,
        "serve": lambda request: _serve(request, reply),
    }
    try:
        line = json.dumps({"result": operations[request["operation"]](request)}, default=_plain)
    except BaseException as error:
        line = json.dumps({"error": _describe(error)})
    with os.fdopen(reply, "w") as replies:
        replies.write(line + "\n")
    os._exit(0)


if __name__ == "__main__":
    main()
