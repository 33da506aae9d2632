"""Seeing a sandboxed process to its end: its input, its output and its limits."""

import os
import select
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import NamedTuple

from fdeledger.engagement.events.system import CommandOutcome

from .box import MAX_MEMORY_BYTES, MAX_PROCESSES, Process

KEPT_OUTPUT_BYTES = 2**20
MAX_OUTPUT_BYTES = 2**30
KILLED = 137
_CHECK_SECONDS = 0.25
_CHUNK = 2**16


class Capture:
    """The start and the end of a stream, in bounded memory."""

    def __init__(self, limit: int = KEPT_OUTPUT_BYTES) -> None:
        self.size = 0
        self._limit, self._head_limit = limit, limit * 3 // 5
        self._head, self._tail = bytearray(), bytearray()

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        room = self._head_limit - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        del self._tail[: max(0, len(self._head) + len(self._tail) - self._limit)]

    def parts(self) -> tuple[bytes, bytes]:
        """What comes before and after the cut, which splits no UTF-8 character."""
        head, tail = bytes(self._head), bytes(self._tail)
        if self.size <= self._limit:
            return head + tail, b""
        continuation = bytes(range(0x80, 0xC0))
        last = head[-4:].rstrip(continuation)
        if last[-1:] >= b"\xc0":
            head = head[:-4] + last[:-1]
        return head, tail[:3].lstrip(continuation) + tail[3:]

    def kept(self) -> bytes:
        return b"".join(self.parts())


class Ended(NamedTuple):
    status: int
    outcome: CommandOutcome
    stdout: Capture
    stderr: Capture
    seconds: float


def supervise(
    process: Process,
    *,
    seconds: float,
    stdin: bytes | int = b"",
    echo: Callable[[int, bytes], None] | None = None,
    overfull: Callable[[], bool] = lambda: False,
    callers: Mapping[socket.socket, Callable[[], None]] | None = None,
    keep_stdout: int = KEPT_OUTPUT_BYTES,
) -> Ended:
    """Run a process until it ends or passes a limit. Nothing of it is alive afterwards.

    `stdin` is bytes, or a descriptor to copy from. `echo` gets all output as it comes, with 1 or
    2 for its stream. Each listening socket in `callers` has its function called when it is ready.
    """
    began = time.monotonic()
    stdout, stderr = Capture(keep_stdout), Capture()
    outputs = {process.stdout.fileno(): (1, stdout), process.stderr.fileno(): (2, stderr)}
    answer = {listener.fileno(): call for listener, call in (callers or {}).items()}
    feed = _Feed(process, stdin)
    next_check = began + _CHECK_SECONDS
    outcome: CommandOutcome = "exited"
    status = None
    with closing(process):
        while outcome == "exited" and (outputs or (status := process.wait(0.02)) is None):
            waiting = select.poll()
            for descriptor in (*outputs, *answer):
                waiting.register(descriptor, select.POLLIN)
            feed.register(waiting)
            for descriptor, _ in waiting.poll(_CHECK_SECONDS * 1000 if outputs else 0):
                if descriptor in answer:
                    answer[descriptor]()
                elif descriptor not in outputs:
                    feed.advance()
                elif chunk := os.read(descriptor, _CHUNK):
                    stream, capture = outputs[descriptor]
                    capture.add(chunk)
                    if echo:
                        echo(stream, chunk)
                else:
                    del outputs[descriptor]
            now = time.monotonic()
            if stdout.size + stderr.size > MAX_OUTPUT_BYTES:
                outcome = "output_limit"
            elif outputs and now - began > seconds:
                outcome = "time_limit"
            elif now >= next_check:
                outcome = "time_limit" if now - began > seconds else _strain(process, overfull)
                # Checking a large workspace is slow, so it gets at most a fifth of the time.
                next_check = time.monotonic() + max(_CHECK_SECONDS, 4 * (time.monotonic() - now))
    return Ended(
        KILLED if status is None else status, outcome, stdout, stderr, time.monotonic() - began
    )


def _strain(process: Process, overfull: Callable[[], bool]) -> CommandOutcome:
    usage = process.usage()
    if usage.processes >= MAX_PROCESSES - 8:
        return "process_limit"
    if usage.memory_bytes > MAX_MEMORY_BYTES:
        return "memory_limit"
    return "disk_limit" if overfull() else "exited"


class _Feed:
    """Copies input to a process without ever blocking on it."""

    def __init__(self, process: Process, source: bytes | int) -> None:
        self._pipe = process.stdin
        self._source = source if isinstance(source, int) else None
        self._pending = memoryview(b"" if isinstance(source, int) else source)
        os.set_blocking(self._pipe.fileno(), False)

    def register(self, waiting: "select.poll") -> None:
        if self._pending:
            waiting.register(self._pipe, select.POLLOUT)
        elif self._source is not None:
            waiting.register(self._source, select.POLLIN)
        else:
            self._pipe.close()

    def advance(self) -> None:
        try:
            if self._pending:
                self._pending = self._pending[os.write(self._pipe.fileno(), self._pending) :]
            elif self._source is not None:
                self._pending = memoryview(os.read(self._source, _CHUNK))
                self._source = self._source if self._pending else None
        except BlockingIOError:
            return
        except OSError:
            self._pending, self._source = memoryview(b""), None
