"""The four parts of the service: keeping them running, and killing them."""

import ctypes
import os
import re
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import psutil
import psycopg

from fdeledger import postgres
from tests.support import FDELEDGER

_PR_SET_CHILD_SUBREAPER = 36


class OutOfTime(Exception):
    pass


class Clock:
    """Every wait in the soak goes through this, so that it always stops."""

    def __init__(self, seconds):
        self.began, self._seconds = time.monotonic(), seconds

    @property
    def elapsed(self):
        return time.monotonic() - self.began

    @property
    def late(self):
        return self.elapsed > 0.8 * self._seconds

    def expire(self):
        self._seconds = 0

    def sleep(self, seconds):
        if self.elapsed > self._seconds:
            raise OutOfTime
        time.sleep(seconds)

    def until(self, condition):
        while not (found := condition()):
            self.sleep(0.15)
        return found


def descendants():
    """All that this process has started, however indirectly, and that still runs."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def _kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


@contextmanager
def adopting_orphans():
    """Orphans become our children. So none can hide, and nobody else's process is ever killed."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    try:
        yield
    finally:
        try:
            postgres.stop()
        finally:
            _kill(descendants())


def query(statement):
    """The rows, or None while Postgres is away. Unlike the product, this never restarts it."""
    url = os.environ.get("DATABASE_URL") or postgres.url()
    with suppress(psycopg.OperationalError), psycopg.connect(url) as connection:
        return connection.execute(statement).fetchall()


class Command:
    """One of our commands, started again whenever it ends, as a service manager would."""

    def __init__(self, name, argv, folder, ready):
        self.name, self._argv, self._ready = name, [*FDELEDGER, *argv], ready
        self.log = folder / f"{name}.log"
        self.own_exits = 0
        self._lock = threading.Lock()
        self._start()

    def _start(self):
        with self.log.open("ab") as log:
            self._offset, self._greeting = log.tell(), None
            self._process = subprocess.Popen(
                self._argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def ready(self):
        """The match of what it prints once it is at work, if it has."""
        with self._lock:
            if self._process.poll() is not None:
                self.own_exits += 1
                self._start()
            if not self._greeting:
                with self.log.open(errors="replace") as log:
                    log.seek(self._offset)
                    self._greeting = re.search(self._ready, log.read())
            return self._greeting

    def kill(self, _):
        with self._lock:
            if self._process.poll() is not None:
                return False
            self._process.kill()
            self._process.wait()
            self._start()
            return True

    def stop(self):
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(60)


class Postgres:
    """The embedded server. The product's own processes have to bring it back."""

    name = "postgres"

    def __init__(self):
        self.checkpoints = set()  # as an outsider would have kept them, before each crash

    def ready(self):
        rows = query("SELECT size, note FROM ledger_checkpoint ORDER BY size DESC LIMIT 1")
        self.checkpoints.update(rows or ())
        return rows is not None

    def kill(self, rng):
        """The postmaster alone, with all its children, or one child."""
        with suppress(OSError, IndexError, psutil.NoSuchProcess):
            pid = int((postgres.data_folder() / "postmaster.pid").read_text().split()[0])
            for server in (process for process in descendants() if process.pid == pid):
                children = server.children()
                victims = rng.choice([[server], [server, *children], [rng.choice(children)]])
                victims[0].kill()
                _kill(victims[1:])
                if server in victims:
                    psutil.wait_procs([server, *children], 1)
                return True
        return False
