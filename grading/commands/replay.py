"""Recomputing scores from the events."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click
from pydantic import TypeAdapter

from fdeledger import cores, documents, terminal
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.terms import Policy
from fdeledger.errors import Tampered
from fdeledger.ledger import blobs, store
from fdeledger.terminal import emit, json_option

from .. import score

_VERDICTS = {
    "reproduced": "Reproduced",
    "differs": "DIFFERS",
    "not_reproducible": "Not reproducible",
    "unavailable": "Cannot be re-executed",
}


def read_policy(path: Path) -> Policy:
    parse = documents.parse_json if path.suffix.lower() == ".json" else documents.parse_toml
    return parse(str(path), documents.read_text(path), TypeAdapter(Policy))


def _replayed(org: str, run: str, what_if: Policy | None) -> dict[str, Any]:
    try:
        gradings = list(score.replay(store.read(org, run), what_if))
    except Tampered as error:
        return {"run": run, "agrees": False, "score": None, "problem": str(error)}
    if not gradings:
        return {"run": run, "agrees": True, "score": None}
    first, wrong = gradings[0], [one.seq for one in gradings if not one.agrees]
    return {
        "run": run,
        "agrees": not wrong,
        "recorded": first.recorded.result.score,
        **first.recomputed.model_dump(),
        **({"what_if": first.what_if.model_dump()} if first.what_if else {}),
        **({"problem": f"event {wrong[0]} does not follow from those before it"} if wrong else {}),
    }


def _executed(org: str, result: dict[str, Any]) -> dict[str, Any]:
    from ..reexecute import Reexecution, reexecute

    try:
        found = reexecute(store.read(org, result["run"]), partial(blobs.each, org))
    except Tampered as error:
        found = Reexecution("differs", detail=str(error))
    agrees = result["agrees"] and found.verdict != "differs"
    return result | {"agrees": agrees, "execution": found._asdict()}


def _execution(found: dict[str, Any]) -> str:
    place = f" at event {found['seq']}" if found["seq"] else ""
    place += f", field {found['field']}" if found["field"] else ""
    words = (f"{_VERDICTS[found['verdict']]}{place}.", found["detail"], found["environment"])
    return " ".join(filter(None, words))


def _line(result: dict[str, Any]) -> str:
    if "execution" not in result:
        return _score_line(result)
    if "problem" not in result and not result["agrees"]:
        return f"{result['run']}  {_execution(result['execution'])}"
    return f"{_score_line(result)}. {_execution(result['execution'])}"


def _score_line(result: dict[str, Any]) -> str:
    if not result["agrees"]:
        return f"{result['run']}  DIFFERS: {result['problem']}"
    if result["score"] is None:
        return f"{result['run']}  not scored yet"
    what_if = (
        f"; under this policy {result['what_if']['score']:+.4f}" if "what_if" in result else ""
    )
    return f"{result['run']}  {result['score']:+.4f} as recorded{what_if}"


@click.command()
@click.argument("runs", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every run in the ledger.")
@click.option("--execute", is_flag=True, help="Also repeat each run in a sandbox.")
@click.option("--policy", type=click.Path(path_type=Path), help="Also score under this policy.")
@json_option
def replay(runs: tuple[str, ...], everything: bool, execute: bool, policy: Path | None) -> None:
    """Recompute scores from the events alone.

    Exits 1 if a result differs from its record, and 2 if --execute could not repeat a run.
    """
    if bool(runs) == everything:
        raise click.UsageError("Name the runs to replay, or give --all.")
    what_if = read_policy(policy) if policy else None
    org = terminal.organisation()
    named = [store.resolve(org, "run", run, RunStarted) for run in runs]
    wanted = named or store.streams(org, RunStarted)
    results = cores.share(partial(_replayed, org, what_if=what_if), wanted)
    if execute:
        results = [_executed(org, result) for result in results]
    emit(results, "\n".join(map(_line, results)) or "There are no runs yet.")
    if not all(result["agrees"] for result in results):
        sys.exit(1)
    if execute and any(result["execution"]["verdict"] != "reproduced" for result in results):
        sys.exit(2)
