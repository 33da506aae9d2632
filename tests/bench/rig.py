"""What the benchmarks stand on: a ledger of their own, helper processes and a clock."""

import functools
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from fdeledger.home import home
from tests.support import FDELEDGER

ROOT = Path(__file__).parents[2]
SIDES = Path(__file__).parent / "sides"
PEERS = ROOT / ".tools" / "peers"


class NotMeasured(Exception):
    pass


class SideFailed(Exception):
    pass


class Row(NamedTuple):
    """Rates, in `unit`s a second: the medians of the rounds. One with no target is context."""

    work: str
    against: str
    unit: str
    ours: float
    theirs: float
    target: float | None

    @property
    def ratio(self):
        return self.ours / self.theirs


def print_row(*cells):
    print("|", " | ".join(cells), "|")


def print_heading(*titles):
    """Tables are Markdown, to be pasted."""
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def race(*sides, rounds=5, warm_up=True):
    """Each side gives a rate. They take turns, since a machine's speed drifts. Gives medians."""
    for side in sides if warm_up else ():
        side()
    rates = [[side() for side in sides] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*rates)]


def run(*argv):
    done = subprocess.run(list(map(str, argv)), capture_output=True, text=True, cwd=home())
    if done.returncode:
        raise RuntimeError(f"{argv} failed:\n{done.stderr or done.stdout[-2000:]}")
    return done.stdout


@functools.cache
def peers():
    """The `bin` folder of the peers' environment, which is made if need be."""
    uv = os.environ.get("UV") or shutil.which("uv")
    if not uv:
        raise NotMeasured("the peers are installed with uv: run `make bench`")
    if not PEERS.exists():
        run(uv, "venv", "--python", sys.executable, PEERS)
    wanted = SIDES / "requirements.txt"
    run(uv, "pip", "install", "--compile-bytecode", "--python", PEERS, "-r", wanted)
    return PEERS / "bin"


class Side:
    """A module in a process of its own."""

    def __init__(self, module, python=sys.executable, under=()):
        self._process = subprocess.Popen(
            [*under, python, SIDES / "serve.py", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=home(),
        )

    def send(self, *call):
        print(json.dumps(call), file=self._process.stdin, flush=True)

    def receive(self):
        if not (line := self._process.stdout.readline()):
            raise SideFailed(f"{self._process.args[-1]} failed; its error is above")
        return json.loads(line)

    def __call__(self, *call):
        self.send(*call)
        return self.receive()

    def close(self):
        self._process.communicate()  # it ends with its input


def peer(module, under=()):
    return closing(Side(module, peers() / "python", under))


def together(sides, *call):
    for side in sides:
        side.send(*call)
    return [side.receive() for side in sides]


@contextmanager
def sealing():
    """The real sealer, at work on whatever is appended meanwhile."""
    with subprocess.Popen([*FDELEDGER, "sealer"], stderr=subprocess.DEVNULL) as sealer:
        try:
            yield
            assert sealer.poll() is None, "the sealer stopped"
        finally:
            sealer.terminate()


@contextmanager
def organisation(name):
    """Commands act in this organisation, and so see no other benchmark's runs."""
    os.environ["FDELEDGER_ORG"] = name
    try:
        yield name
    finally:
        del os.environ["FDELEDGER_ORG"]
