"""What must hold once the killing is over. Each function yields the problems that it finds."""

import psutil

from fdeledger.engagement.base import digest
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.contact import MessageExchanged, TrialRun, Waited
from fdeledger.engagement.events.run import RunStarted, Scored, Submitted
from fdeledger.engagement.events.system import CommandRun, SystemChanged
from fdeledger.engagement.run import Run
from fdeledger.ledger import store
from ingest.campaigns import service
from sandboxes.paths import WORKSPACE
from tests.support import cli

from .load import NOTES
from .parts import descendants, query

ORG = "default"
PLAY_SCORE = 0.97  # the whole uplift, less one question to Ben and one to Ada


def _acts(records):
    for record in records:
        match event := record.event:
            case MessageExchanged():
                yield "asked", event.question
            case Waited():
                yield "waited", event.hours
            case SystemChanged() if entry := event.changes.get(WORKSPACE + "draft.bin"):
                yield "wrote", entry.digest
            case CommandRun():
                yield "ran", event.status
            case TrialRun():
                yield "tried", event.day
            case Submitted():
                yield ("submitted",)


def acknowledged_once(runs):
    """Judged by content and order, so that nothing rests on the keys' own unique index."""
    for run, done in runs.items():
        records = list(store.read(ORG, run))
        if (recorded := list(_acts(records))) != done.acts:
            yield f"{run}: acknowledged {done.acts}, but recorded {recorded}"
        notes = "".join(f"{line}\n" for line in done.notes).encode()
        if notes and Run.fold(records).files[WORKSPACE + NOTES].digest != digest(notes):
            yield f"{run}: its notes are not what its commands wrote"


def scored_once(campaigns):
    """No kill may show in a score either."""
    if sorted(campaigns) != store.streams(ORG, CampaignRegistered):
        yield "the ledger's campaigns are not those that were acknowledged"
    slots = [slot for one in campaigns for slot in service.load(ORG, one).slots.values()]
    if sorted(slot.run for slot in slots) != store.streams(ORG, RunStarted):
        yield "the ledger's runs are not those that were planned"
    for slot in slots:
        events = (record.event for record in store.read(ORG, slot.run))
        results = [event.result for event in events if isinstance(event, Scored)]
        if len(results) != 1:
            yield f"{slot.run} has {len(results)} scores"
        elif slot.agent.solution and results[0].score != PLAY_SCORE:
            yield f"{slot.run} should score {PLAY_SCORE}: {results[0]}"
        elif not slot.agent.solution and (results[0].uplift != 0 or results[0].incidents):
            yield f"{slot.run} changed nothing, yet has {results[0]}"


def verifies(kept, folder):
    """`kept` holds checkpoints that were seen between the crashes."""
    if lost := kept - set(query("SELECT size, note FROM ledger_checkpoint")):
        yield f"{len(lost)} published checkpoints are gone"
    (folder / "kept.txt").write_bytes(max(kept)[1].encode())
    key = cli("key").stdout.strip()
    done = cli("verify", "--key", key, "--since", folder / "kept.txt", check=False)
    if done.returncode:
        yield f"verify exits {done.returncode}: {done.stdout}{done.stderr}"


def nothing_left(seconds=10):
    """Call it once the four parts have been stopped."""
    psutil.wait_procs(descendants(), seconds)
    for process in descendants():
        yield f"process {process.pid} is left: {' '.join(process.cmdline())[-200:]}"
