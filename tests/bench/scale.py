"""Each door on a large input, and on one a tenth of its size.

Commands are whole processes. REST, MCP and pages go through Django's whole stack, in this process.
"""

import gc
import statistics
import uuid
from contextlib import closing
from typing import NamedTuple

from django.conf import settings

from fdeledger.engagement.terms import Participant
from fdeledger.home import home
from fdeledger.ledger import sealing
from ingest.runs.session import Caller, holding
from tests import support
from tests.service import support as service
from tests.service.support import API

from . import corpus, play, rig

MOST_GROWTH = 12  # for ten times the input
MOST_LATE_GROWTH = 1.5  # of what should not grow at all; the margin is for noise
MOST_MEGABYTES = 300
QUESTION = {"to": "ben", "text": corpus.QUESTION}


class Timing(NamedTuple):
    seconds: float
    megabytes: float | None
    flat: bool


class Doors:
    """One organisation's. Keeps each use's median time, and a command's peak memory."""

    def __init__(self, launcher):
        self.org, self.results, self._launcher = uuid.uuid4().hex, {}, launcher
        self.caller = Caller(self.org, "bench")
        self.account = corpus.LATE_AGENT
        self.player = service.client("participant", self.org, self.account)
        self.auditor = service.client("auditor", self.org)
        self.console = service.browser("auditor", self.org)
        self.flat = False  # whether what is timed next should cost the same at any size

    def time(self, name, work, times=1):
        seconds = statistics.median(rig.timed(work) for _ in range(times))
        self.results[name] = Timing(seconds, None, self.flat)

    def cli(self, name, *words, times=1):
        argv, peaks, name = [*support.FDELEDGER, *map(str, words)], [], f"`{name}`"
        self.time(name, lambda: peaks.append(self._launcher("megabytes", argv, self.org)), times)
        self.results[name] = self.results[name]._replace(megabytes=max(peaks))

    def web(self, name, send, *arguments, times=3):
        def work():
            response = send(*arguments)
            assert response.status_code < 300, (name, response.status_code, response.content)
            for _ in response:
                pass

        self.time(name, work, times)

    def mcp(self, tool, **arguments):
        def call():
            response = service.call_tool(self.player, tool, arguments)
            assert not response.json()["result"].get("isError"), response.content
            return response

        self.web(f"MCP {tool}", call, times=9)

    def bundle(self, stream, *options):
        file, key = home() / "bundle.zip", sealing.verifier_key(self.org)
        self.cli(" ".join(["export", *options]), "export", stream, *options, "-o", file)
        self.cli("verify FILE", "verify", file, "--key", key)


def _open_run(doors, length):
    run, account = str(uuid.uuid4()), f"player-{doors.org}"
    player = Participant(name=account, kind="person", account=account)
    events = corpus.events(length, scored=False, participant=player, practice=True)
    corpus.load(doors.org, [(run, events)])
    doors.player = service.client("participant", doors.org, account)
    return run, service.browser("participant", doors.org, account)


def _act(doors, run):
    at, player = f"{API}runs/{run}/", doors.player
    doors.cli("exec", "exec", run, "--", "sh", "-c", play.EDIT, times=3)
    doors.cli("ask", "ask", run, "ben", corpus.QUESTION, times=3)
    doors.web("REST command", player.post, f"{at}commands/", {"command": play.EDIT}, times=9)
    doors.web("REST question", player.post, f"{at}questions/", QUESTION, times=9)
    doors.web("REST write a file", player.put, f"{at}files/new.txt", b"text", times=9)
    doors.web("REST list files", player.get, f"{at}files/", times=9)
    doors.web("REST history", player.get, f"{at}history/", times=9)
    doors.mcp("execute", run=run, command=play.EDIT)
    doors.mcp("ask", run=run, **QUESTION)
    with holding(doors.caller, run) as session:
        doors.time("An agent's command", lambda: play.shell(session, play.EDIT), 9)


def _finish_and_audit(doors, run, pages):
    doors.web("Workbench", pages.get, f"/workbench/runs/{run}/")
    doors.cli("trial", "trial", run)
    doors.cli("submit", "submit", run)
    doors.web("Debrief", pages.get, f"/workbench/runs/{run}/debrief/")
    doors.web("Console: timeline", doors.console.get, f"/console/runs/{run}/")
    doors.web("Console: an event", doors.console.get, f"/console/runs/{run}/events/4/")
    doors.web("REST events", doors.auditor.get, f"{API}streams/{run}/events/")
    doors.web("REST trajectory", doors.auditor.get, f"{API}runs/{run}/trajectory/")
    doors.cli("show", "show", run)
    doors.cli("events --text", "events", run, "--text")
    doors.cli("replay", "replay", run)
    doors.bundle(run, "--full")


def files(doors, size):
    run, pages = _open_run(doors, 2)
    with holding(doors.caller, run) as session:
        doors.time("A command that writes them all", lambda: play.fill(session, size))
        session.stage.world.site.remove()
    with holding(doors.caller, run) as session:
        doors.time("Rebuilding the workspace", lambda: play.shell(session, "true"))
    _act(doors, run)
    _finish_and_audit(doors, run, pages)


def long_run(doors, size):
    run, pages = _open_run(doors, size)
    doors.flat = True
    _act(doors, run)
    doors.flat = False
    _finish_and_audit(doors, run, pages)


def _import(doors, size):
    table = home() / "results.csv"
    rows = (f"agent-{n % 13},case-{n // 39},{n % 97 / 100}\n" for n in range(size))
    table.write_text("agent,case,score\n" + "".join(rows))
    doors.cli("import", "import", table)


def campaign(doors, size):
    """With 169 events a run, 5,928 runs make a million events. The last run is yet to be played."""
    made = corpus.campaign(doors.org, size // 156, 169)
    at, pages = f"{API}campaigns/{made.id}/", f"/console/campaigns/{made.id}/"
    auditor, console = doors.auditor, doors.console
    doors.cli("campaign status", "campaign", "status", made.id)
    doors.web("REST claim, first after a start", doors.player.post, f"{at}claim/", times=1)
    doors.web("REST claim", doors.player.post, f"{at}claim/", times=9)
    doors.mcp("claim_run", campaign=made.id)
    doors.web("REST campaign status", auditor.get, at)
    run = service.claim(doors.player, made.id)["run"]
    doors.cli("submit", "submit", run)
    doors.cli("checkpoint", "checkpoint")
    doors.cli("replay --all", "replay", "--all")
    doors.cli("verify", "verify")
    doors.bundle(made.id)
    doors.cli("report", "report", made.id)
    doors.cli("compare", "compare", made.id, "agent-0", "agent-1")
    doors.cli("show", "show", run)
    doors.web("REST report, with no cached row", auditor.get, f"{at}report/", times=1)
    doors.web("REST report", auditor.get, f"{at}report/", times=1)
    doors.web("REST report as a workbook", auditor.get, f"{at}report/?format=xlsx", times=1)
    doors.web("REST compare", auditor.get, f"{at}compare/?a=agent-0&b=agent-1", times=1)
    doors.web("REST runs.csv", auditor.get, f"{API}exports/runs.csv", times=1)
    doors.web("REST list runs", auditor.get, f"{API}runs/")
    doors.web("REST a run's bundle", auditor.post, f"{API}runs/{run}/bundle/", times=1)
    doors.web("Console: campaigns", console.get, "/console/", times=1)
    doors.web("Console: leaderboard", console.get, pages, times=1)
    doors.web("Console: why it lost", console.get, f"{pages}why/", times=1)
    doors.web("Console: runs", console.get, f"{pages}runs/", times=1)
    _import(doors, size)


INPUTS = {
    "files": (files, "files", 2000, 20_000),
    "run": (long_run, "events", 1000, 10_000),
    "campaign": (campaign, "runs", 624, 5928),
}


def _time(seconds):
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"


def measure(names):
    gc.set_threshold(settings.WEB_GC_THRESHOLD)  # this process stands for the web service
    with closing(rig.Side("launcher")) as launcher:
        for work, unit, small, large in (INPUTS[name] for name in names):
            both = Doors(launcher), Doors(launcher)
            for doors, size in zip(both, (small, large)):
                work(doors, size)
            rig.print_heading("", f"{small:,} {unit}", f"{large:,} {unit}", "Growth", "Memory")
            for name, (seconds, megabytes, flat) in both[1].results.items():
                before = both[0].results[name].seconds
                most = MOST_LATE_GROWTH if flat else MOST_GROWTH * large / small / 10
                growth = f"{seconds / before:.1f}x" + ", missed" * (seconds > most * before)
                memory = f"{megabytes:.0f} MB" if megabytes else ""
                memory += ", missed" * ((megabytes or 0) > MOST_MEGABYTES)
                rig.print_row(name, _time(before), _time(seconds), growth, memory)
