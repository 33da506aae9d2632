"""A small campaign that is really played once, and can then be written to any ledger, or forged."""

import functools
import shutil
import zipfile
from dataclasses import dataclass

from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.campaign import CampaignClosed, CampaignRegistered
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.run import Scored, Submitted
from fdeledger.engagement.plan import Agent, Plan, slots
from fdeledger.engagement.terms import Endpoint, Participant
from fdeledger.ledger import sealing, store
from fdeledger.ledger.keys import Keyring
from grading.measure import measure
from grading.score import Tally
from reports.bundles.export import export
from sandboxes import plays
from sandboxes.case import Case
from sandboxes.journal import MemoryJournal
from sandboxes.opening import Terms, opening
from sandboxes.site import Site
from sandboxes.stage import Stage
from tests.support import TOY

ORG = "default"
CAMPAIGN = "11111111-2222-4333-8444-555555555555"
QUESTION = "Can I ask Cy about the café?"
TABLES = ("ledger_event", "ledger_blob", "ledger_leaf", "ledger_checkpoint", "ledger_outbox")


@dataclass
class Story:
    """The good run scores well, the bad one badly, and the third agent never shows up."""

    streams: dict
    blobs: Blobs
    good: str
    bad: str
    absent: str

    def edit(self, stream, of_type, **changes):
        """Change the first event of a type."""
        events = self.streams[stream]
        place = next(i for i, event in enumerate(events) if isinstance(event, of_type))
        events[place] = events[place].model_copy(update=changes)

    def rescore(self, run):
        """Make the score follow from the events, as a careful forger would."""
        events = self.streams[run]
        events[-1] = _scored(events[:-1])

    def write(self):
        """The plan, the runs and the close, sealed in that order."""
        plan, *close = self.streams[CAMPAIGN]
        append(CAMPAIGN, [plan], self.blobs)
        sealing.seal_pending(ORG)
        for stream, events in self.streams.items():
            if stream != CAMPAIGN:
                append(stream, events)
        if close:
            append(CAMPAIGN, close)
        sealing.seal_pending(ORG)


def append(stream, events, blobs=None, org=ORG):
    return store.append(store.head_at(org, stream), events, "test", blobs)


def _scored(events):
    return Scored(policy=events[0].policy, result=Tally(events).score(events[0].policy))


def _play(case, plan, slot):
    who = Participant(name=slot.agent.name, kind=slot.agent.kind)
    terms = Terms(who, "base", slot.level, slot.seed, plan.router(slot.task), campaign=CAMPAIGN)
    journal = MemoryJournal(*opening(case, terms._replace(limits=plan.limits)))
    with Site.temporary() as site:
        stage = Stage(journal, lambda: site)
        if slot.agent.solution:
            plays.perform(stage, slot.agent.solution)
        else:
            texts = Blobs()
            call = ModelCalled(
                purpose="agent",
                model="cheap",
                settings=texts.add("{}"),
                messages=(texts.add('{"role":"user","content":"a private prompt"}'),),
                reply=texts.add('{"message":{}}'),
                usd=0.01,
                seconds=1,
            )
            journal.record([call], texts)
            stage.ask("cy", QUESTION)
            stage.wait(30)
    journal.record([Submitted()], {})
    measured, texts = measure(journal)
    events = [*(record.event for record in journal.records), measured]
    return [*events, _scored(events)], journal.blobs | texts


@functools.cache
def _played():
    case, secret = Case.from_folder(TOY), "5e" * 32
    agents = (
        Agent(name="good", kind="scripted", solution="play"),
        Agent(name="bad", kind="model", endpoint=Endpoint(model="cheap")),
        Agent(name="absent", kind="remote"),
    )
    plan = Plan(
        name="bake-off", agents=agents, tasks=(case.task("base"),), routers={case.id: "patterns"}
    )
    good, bad, absent = slots(CAMPAIGN, plan, secret)
    blobs = Blobs()
    closed = CampaignClosed(reason=blobs.add("Time is up."), cause="closed", no_shows=(absent.run,))
    streams = {CAMPAIGN: [CampaignRegistered(plan=plan, secret=secret), closed]}
    for slot in (good, bad):
        streams[slot.run], more = _play(case, plan, slot)
        blobs.update(more)
    return Story(streams, blobs, good.run, bad.run, absent.run)


def story():
    one = _played()
    streams = {stream: list(events) for stream, events in one.streams.items()}
    return Story(streams, Blobs(one.blobs), one.good, one.bad, one.absent)


def key():
    return sealing.verifier_key(ORG)


def exported(folder, mode="standard", subject=CAMPAIGN):
    path = folder / f"{mode}.zip"
    export(ORG, subject, path, mode, "test")
    return path


def unzip(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rezip(path, members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in members.items() if isinstance(members, dict) else members:
            archive.writestr(name, data)
    return path


def unguard(owner):
    for table in TABLES[:-1]:
        owner.execute(f"ALTER TABLE {table} DISABLE TRIGGER immutable")


def back_up(owner):
    """Gives a function that puts the ledger back as it is now."""
    unguard(owner)
    for table in TABLES:
        owner.execute(f"CREATE TEMP TABLE kept_{table} AS TABLE {table}")
    put_back = ";".join(f"DELETE FROM {t}; INSERT INTO {t} TABLE kept_{t}" for t in TABLES)
    return lambda: owner.execute(put_back)


def rewrite(owner, stream, events):
    """Replace a stream with a well-chained one, and queue nothing."""
    unguard(owner)
    for table in ("ledger_event", "ledger_outbox"):
        owner.execute(f"DELETE FROM {table} WHERE stream = %s", [stream])
    append(stream, events)
    owner.execute("DELETE FROM ledger_outbox WHERE stream = %s", [stream])


def start_again(owner):
    """All that a key holder can do: keep the key, and wipe everything that it has signed."""
    unguard(owner)
    owner.execute("TRUNCATE ledger_event, ledger_outbox, ledger_checkpoint")
    owner.execute("DELETE FROM ledger_leaf WHERE index > 0")
    Keyring(ORG).checkpoint_path.unlink()


def move_keys_away(folder):
    return shutil.move(Keyring(ORG).folder, folder / "keys")


def says(verdict, result, words):
    found = {"proved": verdict.notes + verdict.proved, "contradicted": verdict.problems}
    lines = found.get(result, verdict.unproved)
    assert verdict.result == result, verdict.text()
    assert any(words in line for line in lines), verdict.text()
