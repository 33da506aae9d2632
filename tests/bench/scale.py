"""Each door on a large input, and on one a tenth of its size.

Commands are whole processes. REST, MCP and pages go through Django's whole stack, in this process.
"""

import statistics
import time
import uuid
from contextlib import closing

from fdeledger.engagement.terms import Participant
from fdeledger.home import home
from fdeledger.ledger import sealing
from ingest.runs.session import Caller, holding
from tests import support
from tests.service import support as service
from tests.service.support import API

from . import corpus, play
from .rig import Side

MOST_GROWTH = 12
MOST_MEGABYTES = 300


class Doors:
    """One organisation's. Keeps each use's seconds, and a command's peak memory."""

    def __init__(self, launcher):
        self.org, self.results, self._launcher = uuid.uuid4().hex, {}, launcher
        self.caller = Caller(self.org, "bench")
        self.account = f"player-{self.org}"
        self.player = service.client("participant", self.org, self.account)
        self.auditor = service.client("auditor", self.org)
        self.staff_pages = service.browser("auditor", self.org)

    def time(self, name, work, times=1):
        seconds = []
        for _ in range(times):
            began = time.perf_counter()
            megabytes = work()
            seconds.append(time.perf_counter() - began)
        self.results[name] = statistics.median(seconds), megabytes

    def cli(self, name, *words, times=1):
        argv = [*support.FDELEDGER, *map(str, words)]
        self.time(name, lambda: self._launcher("peak_megabytes", argv, self.org), times)

    def web(self, name, send, *arguments, times=5):
        def work():
            response = send(*arguments)
            assert response.status_code < 300, (name, response.status_code)
            for _ in response:
                pass

        self.time(name, work, times)

    def mcp(self, tool, **arguments):
        def call():
            response = service.call_tool(self.player, tool, arguments)
            assert not response.json()["result"].get("isError"), response.content
            return response

        self.web(f"MCP {tool}", call)


def _play(doors, run):
    """Everything that a participant and an auditor do with one run."""
    at, player = f"{API}runs/{run}/", doors.player
    question = {"to": "ben", "text": corpus.QUESTION}
    doors.cli("exec, rebuilding the workspace", "exec", run, "--", "true")
    doors.cli("exec", "exec", run, "--", "sh", "-c", play.EDIT, times=3)
    doors.cli("ask", "ask", run, "ben", corpus.QUESTION, times=3)
    doors.web("REST command", player.post, f"{at}commands/", {"command": play.EDIT})
    doors.web("REST question", player.post, f"{at}questions/", question)
    doors.web("REST write a file", player.put, f"{at}files/new.txt", b"text")
    doors.web("REST list files", player.get, f"{at}files/")
    doors.web("REST history", player.get, f"{at}history/")
    doors.web("REST events", doors.auditor.get, f"{API}streams/{run}/events/")
    doors.mcp("execute", run=run, command=play.EDIT)
    doors.mcp("ask", run=run, **question)
    with holding(doors.caller, run) as session:
        doors.time("an agent's command", lambda: play.shell(session, play.EDIT) or None, 9)
    pages = service.browser("participant", doors.org, doors.account)
    doors.web("page: workbench", pages.get, f"/workbench/runs/{run}/")
    doors.cli("trial", "trial", run)
    doors.cli("submit", "submit", run)
    doors.web("page: debrief", pages.get, f"/workbench/runs/{run}/debrief/", times=1)
    doors.cli("show", "show", run)
    doors.cli("events", "events", run)
    doors.cli("replay", "replay", run)
    doors.cli("export --full", "export", run, "--full", "-o", home() / "run.zip")
    doors.cli("verify FILE", "verify", home() / "run.zip", "--key", _key(doors))


def _key(doors):
    return str(sealing.verifier_key(doors.org))


def _open_run(doors, length):
    run = str(uuid.uuid4())
    player = Participant(name=doors.account, kind="person", account=doors.account)
    events = corpus.events(length, scored=False, participant=player, practice=True)
    corpus.load(doors.org, [(run, events)])
    return run


def files(doors, size):
    run = _open_run(doors, 2)
    with holding(doors.caller, run) as session:
        doors.time("a command that writes them all", lambda: play.fill(session, size))
        session.stage.world.site.remove()
    _play(doors, run)


def long_run(doors, size):
    _play(doors, _open_run(doors, size))


def campaign(doors, size):
    """With 169 events a run, 5,928 runs make a million events."""
    made = corpus.campaign(doors.org, size // 156, 169)
    at, bundle = f"{API}campaigns/{made.id}/", home() / "campaign.zip"
    run, auditor = next(iter(made.slots)), doors.auditor
    doors.cli("checkpoint", "checkpoint")
    doors.cli("replay --all", "replay", "--all")
    doors.cli("verify", "verify")
    doors.cli("export", "export", made.id, "-o", bundle)
    doors.cli("verify FILE", "verify", bundle, "--key", _key(doors))
    doors.cli("report", "report", made.id)
    doors.cli("compare", "compare", made.id, "agent-0", "agent-1")
    doors.cli("campaign status", "campaign", "status", made.id)
    doors.cli("show", "show", run)
    doors.web("REST report, first time", auditor.get, f"{at}report/", times=1)
    doors.web("REST report", auditor.get, f"{at}report/", times=3)
    doors.web("REST report as a workbook", auditor.get, f"{at}report/?format=xlsx", times=1)
    doors.web("REST compare", auditor.get, f"{at}compare/?a=agent-0&b=agent-1", times=3)
    doors.web("REST campaign status", auditor.get, at, times=3)
    doors.web("REST list runs", auditor.get, f"{API}runs/")
    doors.web("REST a run's bundle", auditor.get, f"{API}runs/{run}/bundle/", times=1)


INPUTS = {
    "files": (files, "files", 2000, 20_000),
    "run": (long_run, "events in a run", 1000, 10_000),
    "campaign": (campaign, "runs of 169 events", 624, 5928),
}


def measure(names):
    with closing(Side("launcher")) as launcher:
        for work, unit, small, large in (INPUTS[name] for name in names):
            both = Doors(launcher), Doors(launcher)
            for doors, size in zip(both, (small, large)):
                work(doors, size)
            print(f"\n{unit:32}{small:12,}{large:12,}   growth")
            for name, (seconds, megabytes) in both[1].results.items():
                before = both[0].results[name][0]
                growth = seconds / before
                over = growth * 10 * small / large > MOST_GROWTH
                over |= (megabytes or 0) > MOST_MEGABYTES
                print(
                    f"{name:32}{before * 1000:9,.0f} ms{seconds * 1000:9,.0f} ms{growth:8.1f}x",
                    f"{megabytes:6.0f} MB" if megabytes else "",
                    "MISSED" if over else "",
                )
