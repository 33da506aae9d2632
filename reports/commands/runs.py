"""Looking at one run."""

import json

import click

from fdeledger import terminal
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.run import RunStarted
from fdeledger.ledger import blobs, store
from fdeledger.terminal import emit, json_option
from grading import explain
from ingest.runs.session import reading


@click.command()
@click.argument("run")
@json_option
def show(run: str) -> None:
    """Explain a run's score, with the event behind each line."""
    org = terminal.organisation()
    with reading(org, store.resolve(org, "run", run, RunStarted)) as journal:
        emit(explain.result(journal), "\n".join(explain.lines(journal)))


@click.command()
@click.argument("run")
@click.option("--text", is_flag=True, help="Add the words that each event refers to, by digest.")
@json_option
def events(run: str, text: bool) -> None:
    """Print a run's or a campaign's events, one JSON object a line."""
    org = terminal.organisation()
    for record in store.read(org, store.resolve(org, "run", run, RunStarted, CampaignRegistered)):
        line = {"seq": record.seq, "type": record.event.type, "at": record.at}
        line |= {"actor": record.actor, **record.event.model_dump(mode="json")}
        if text:
            names = [name for name, kind in record.event.blobs() if kind == "text"]
            line["text"] = {name: blobs.text(org, name) for name in names}
        click.echo(json.dumps(line | {"link": record.link.hex()}))
