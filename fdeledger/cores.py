"""Sharing a command's reading of many runs among the machine's cores."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from . import database
from .errors import HarnessFault

T = TypeVar("T")

RUNS_A_PROCESS = 100  # fewer are done before another process has started
MAX_PROCESSES = 4


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def share(work: Callable[[str], T], runs: Sequence[str]) -> list[T]:
    """Each run's result, in order. This may fork and disconnect, so it is not for services."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    processes = min(cores, MAX_PROCESSES, len(runs) // RUNS_A_PROCESS)
    if processes < 2:
        return list(map(work, runs))
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    first = work(runs[0])  # builds the validators, once for all
    database.disconnect()  # each process needs a connection of its own
    try:
        with ProcessPoolExecutor(processes, get_context("fork"), _end_with_parent) as pool:
            return [first, *pool.map(work, runs[1:], chunksize=20)]
    except BrokenProcessPool:
        raise HarnessFault("One of this command's processes was killed. Try again.") from None
