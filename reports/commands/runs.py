"""Looking at one run, in the ledger or in a bundle."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import click

from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.imports import ImportRegistered
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.imports import Import, import_prefix
from fdeledger.engagement.record import Record
from fdeledger.engagement.run import Run
from fdeledger.errors import Invalid
from fdeledger.terminal import emit, json_option
from grading import explain
from ingest.importers import explain as explain_claim

from ..formats import atif
from ..source import Source
from ..study import Texts, resolve
from .opening import is_bundle, opened


class _Read(NamedTuple):
    run: Run
    source: Source

    def text(self, name: str) -> str:
        return Texts(self.source, [name])[name]


@contextmanager
def _subject(target: str, run: str | None) -> Iterator[tuple[Source, str | None]]:
    if run and not is_bundle(target):
        raise Invalid("Give a run, or a bundle and then a run in it.")
    with opened(target) as (source, given):
        yield source, run if given is None else given


def _import_of(source: Source, run: str | None) -> Import | None:
    """The import that holds this claimed run, which has no stream of its own."""
    for stream in source.streams(ImportRegistered):
        if run and import_prefix(stream) == import_prefix(run):
            imported = Import.fold(source.read(stream))
            if run in imported.runs:
                return imported
    return None


def _only(streams: list[str], what: str) -> str:
    if len(streams) != 1:
        raise Invalid(
            f"This bundle holds {len(streams)} {what}s. Name a run after the file; "
            "`fdeledger report FILE.zip --format runs.csv` lists them."
        )
    return streams[0]


@click.command()
@click.argument("target", metavar="RUN|FILE.zip")
@click.argument("run", required=False)
@click.option("--atif", "trajectory", is_flag=True, help="Print it as an ATIF 1.8 trajectory.")
@json_option
def show(target: str, run: str | None, trajectory: bool) -> None:
    """Explain a run's score, with the event behind each line."""
    with _subject(target, run) as (source, given):
        if given and (imported := _import_of(source, given)):
            if trajectory:
                raise Invalid("An imported result is a claim, and has no trajectory.")
            claimed = imported, given, source.fetch
            emit(explain_claim.result(*claimed), "\n".join(explain_claim.lines(*claimed)))
            return
        runs = source.streams(RunStarted)
        stream = _only(runs, "run") if given is None else resolve(runs, "run", given)
        if trajectory:
            click.echo(json.dumps(atif.trajectory(source, stream)))
            return
        read = _Read(Run.fold(source.read(stream)), source)
        emit(explain.result(read), "\n".join(explain.lines(read)))


def _records(source: Source, given: str | None) -> Iterator[Record]:
    if given and (imported := _import_of(source, given)):
        claimed = imported.runs[given]
        own = {claimed.seq, *(seq for seq, _ in claimed.regradings)}
        return (record for record in source.read(imported.id) if record.seq in own)
    runs = source.streams(RunStarted)
    campaigns = source.streams(CampaignRegistered, ImportRegistered)
    if given is not None:
        return source.read(resolve([*runs, *campaigns], "run", given))
    return source.read(runs[0] if len(runs) == 1 else _only(campaigns, "campaign"))


@click.command()
@click.argument("target", metavar="RUN|CAMPAIGN|FILE.zip")
@click.argument("run", required=False)
@click.option("--text", is_flag=True, help="Add the words that each event refers to, by digest.")
@json_option
def events(target: str, run: str | None, text: bool) -> None:
    """Print a run's or a campaign's events, one JSON object a line."""
    with _subject(target, run) as (source, given):
        for record in _records(source, given):
            line = {"seq": record.seq, "type": record.event.type, "at": record.at}
            line |= {"actor": record.actor, **record.event.model_dump(mode="json")}
            if text:
                names = [name for name, kind in record.event.blobs() if kind == "text"]
                words = Texts(source, names)
                line["text"] = {name: words[name] for name in names}
            click.echo(json.dumps(line | {"link": record.link.hex()}))
