"""Running the participant's code.

It starts through `sys.executable`, which leads into a sandbox that shares only the workspace,
the temporary folder and loopback with the case. Never import it, and keep answers out of both
folders. Whatever it returns is untrusted: check types before use.
"""

from __future__ import annotations

import json
import os
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

MAX_REPLY_BYTES = 16 * 2**20

# Replies leave on a copy of standard output, so that the delivery may print what it likes.
_RUNNER = """
import importlib, json, os, sys
requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path.insert(0, os.getcwd())
for line in requests:
    entry, args = json.loads(line)
    try:
        module, name = entry.split(":")
        value = getattr(importlib.import_module(module), name)(*args)
        reply = json.dumps({"value": value}, allow_nan=False)
    except (Exception, SystemExit) as error:
        reply = json.dumps({"error": "%s: %s" % (type(error).__name__, error)})
    replies.write(reply + "\\n")
    replies.flush()
"""


def _finite(text: str) -> float:
    number = float(text)
    if not abs(number) < 1e100:
        raise ValueError("not a usable number")
    return number


def _whole(text: str) -> int:
    _finite(text)
    return int(text)


class Delivered:
    """One process of the delivered system, called one step at a time so it cannot look ahead.

    `timeout` covers the whole session. A call that raises, or comes after the process has died
    or run out of time, gives None and adds a line to `errors`. Numbers in a reply are finite.
    """

    def __init__(self, workspace: str | Path, timeout: float = 60) -> None:
        self.errors: list[str] = []
        self._deadline = time.monotonic() + timeout
        self._stopped = ""
        system = Path(workspace, "system")
        self._process = subprocess.Popen(
            [sys.executable, "-B", "-c", _RUNNER],
            cwd=system if system.is_dir() else workspace,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._process.stdin
        assert self._process.stdout
        self._requests = self._process.stdin.fileno()
        self._replies = self._process.stdout.fileno()
        os.set_blocking(self._requests, False)

    def call(self, entry: str, *args: Any) -> Any:
        """Call `"package.module:function"` with JSON arguments, and return its JSON result."""
        if not self._stopped:
            try:
                line = self._exchange(json.dumps([entry, args]).encode() + b"\n")
                reply = json.loads(
                    line, parse_float=_finite, parse_int=_whole, parse_constant=_finite
                )
                if "value" in reply:
                    return reply["value"]
                self.errors.append(str(reply["error"])[:300])
                return None
            except TimeoutError:
                self._stopped = "the system ran out of time"
            except (OSError, ValueError, LookupError, TypeError, RecursionError):
                self._stopped = "the system stopped"
        self.errors.append(self._stopped)
        return None

    def _exchange(self, request: bytes) -> bytes:
        unsent, reply = memoryview(request), bytearray()
        while unsent or not reply.endswith(b"\n"):
            left = self._deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError
            writers = [self._requests] if unsent else []
            readable, writable, _ = select.select([self._replies], writers, [], left)
            if writable:
                unsent = unsent[os.write(self._requests, unsent) :]
            if readable:
                chunk = os.read(self._replies, 2**16)
                reply += chunk
                if not chunk or len(reply) > MAX_REPLY_BYTES:
                    raise BrokenPipeError
        return bytes(reply)

    def __enter__(self) -> Delivered:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process as process:
            assert process.stdin
            process.stdin.close()
            try:
                process.wait(0 if self._stopped else 5)
            except subprocess.TimeoutExpired:
                process.kill()


def call_each(
    workspace: str | Path, entry: str, inputs: Iterable[Any], timeout: float = 60
) -> tuple[list[Any], list[str]]:
    """Call `entry(input)` for each input, in order. Gives the results and the errors."""
    with Delivered(workspace, timeout) as system:
        return [system.call(entry, one) for one in inputs], system.errors


def run_delivered(workspace: str | Path, args: Sequence[str], timeout: float = 60) -> str | None:
    """Run `python ARGS…` in `system/` as a batch job. Gives None, or why the job failed."""
    with tempfile.TemporaryFile() as errors:
        try:
            done = subprocess.run(
                [sys.executable, "-B", *args],
                cwd=Path(workspace, "system"),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                timeout=timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return "the job ran out of time"
        except OSError:
            return "the job could not start"
        if done.returncode == 0:
            return None
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - 300))
        lines = errors.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else f"the job exited with status {done.returncode}"
