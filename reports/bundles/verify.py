"""One verdict on a bundle or on the live ledger."""

import sys
from pathlib import Path

from fdeledger.tlog.notes import Checkpoint, Verifier

from ..source import Source
from . import reading
from .history import History
from .verdict import Verdict, count


def verify(
    path: Path | None = None,
    key: str | None = None,
    *,
    org: str = "default",
    since: str | None = None,
    execute: bool = False,
    against: Path | None = None,
) -> Verdict:
    """Verify the bundle at `path` or, with none, the organisation's ledger.

    `key` is a verifier key that came by another way than the evidence. For the ledger it defaults
    to the sealer's own, if that is on this machine. `since` is a signed note that someone kept.
    """
    verdict, trusted = Verdict(), None if key is None else Verifier.parse(key)
    with verdict.noting_problems():
        if path is not None:
            with reading.examined(path, verdict, since) as bundle:
                _judge_log(verdict, bundle.history, trusted, since)
                _go_further(verdict, bundle, execute, against)
        else:
            from . import live

            with live.examined(org, verdict, since) as ledger:
                _judge_log(verdict, ledger.history, trusted or ledger.own_key, since)
                _go_further(verdict, ledger, execute, against)
    return verdict


def _judge_log(
    verdict: Verdict, history: History, trusted: Verifier | None, since: str | None
) -> None:
    if verdict.checkpoint is None:
        if since:
            verdict.problems.append("You kept a checkpoint, and this ledger has none.")
        verdict.unproved.append("Nothing is sealed yet. Run `fdeledger checkpoint`.")
        return
    if trusted is None:
        verdict.unproved.append(
            "The origin is unproved: anyone can make evidence that agrees with its own key. Get "
            "the key from its owner, who prints it with `fdeledger key`, and pass it as --key."
        )
    else:
        history.check_origin(trusted)
        leaves = Checkpoint.of(verdict.checkpoint).size
        heir = "" if history.key == trusted else "a successor of "
        verdict.proved.insert(0, f"The log of {leaves:,} leaves is signed by {heir}{trusted}.")
    verdict.notes += [
        f"The log was restarted under a new key at leaf {era.start:,}, after a lost key or a "
        "restore. What was sealed before then may be missing: check with --since."
        for era in history.eras
        if era.start and not era.handed_over
    ]
    if since is None:
        verdict.notes.append(
            "The key's holder could have rebuilt the whole log. To rule that out, pass a "
            "checkpoint that you kept earlier as --since."
        )
        return
    size = Checkpoint.of(since).size
    if history.continues_held():
        _tell_what_is_pinned(verdict, history, size)
    else:
        short = f"The log has {history.tree.size:,} leaves, and your checkpoint has {size:,}."
        if verdict.subject is None:
            verdict.problems.append(f"{short} It has been cut short.")
        else:
            verdict.unproved.append(
                f"{short} The bundle is older, or its log was cut short. Ask for a new export."
            )


def _tell_what_is_pinned(verdict: Verdict, history: History, size: int) -> None:
    """A checkpoint from before the work was done says nothing of the work."""
    runs = (history.of(one.run) for one in verdict.runs)
    whole = sum(1 for sealed in runs if sealed and sealed.last_leaf < size)
    verdict.proved.append(
        f"The log only adds to your checkpoint of {size:,} leaves, which already held "
        f"{whole:,} of the {count(len(verdict.runs), 'run')} in full."
    )
    for one in verdict.campaigns:
        if (sealed := history.of(one.campaign)) and sealed.first_leaf < size:
            verdict.proved.append(f"Your checkpoint already held the plan of {one.name!r}.")
        else:
            verdict.notes.append(f"The plan of {one.name!r} was sealed after your checkpoint.")


def _go_further(verdict: Verdict, source: Source, execute: bool, against: Path | None) -> None:
    if verdict.problems:
        return
    if execute:
        _execute(verdict, source)
    elif verdict.runs:
        verdict.notes.append(
            "Measurements and charges are taken as recorded. --execute repeats them, from the "
            "ledger or from a bundle that was exported with --full."
        )
    if against is not None:
        from ..against import differences

        if found := differences(source, against):
            verdict.problems += found
        else:
            verdict.proved.append(f"The figures in {against.name} agree with the evidence.")


def _execute(verdict: Verdict, source: Source) -> None:
    if verdict.mode not in (None, "full"):
        verdict.unproved.append("Re-executing takes a bundle that was exported with --full.")
        return
    if sys.platform != "linux":
        verdict.unproved.append("Re-executing takes Linux, for its sandboxes.")
        return
    from grading.reexecute import reexecute

    for run in verdict.runs:
        found = reexecute(source.read(run.run), source.fetch)
        run.execution = found.verdict
        place = f", event {found.seq}" * bool(found.seq) + f", {found.field}" * bool(found.field)
        account = f"{found.detail} {found.environment or ''}".strip()
        if found.verdict == "differs":
            verdict.problems.append(f"Run {run.run}{place}: differs when repeated. {account}")
        elif found.verdict != "reproduced":
            what = "cannot be re-executed" if found.verdict == "unavailable" else "not reproducible"
            verdict.unproved.append(f"Run {run.run}{place}: {what}. {account}")
        elif found.environment and found.environment not in verdict.notes:
            verdict.notes.append(found.environment)
    if done := sum(run.execution == "reproduced" for run in verdict.runs):
        verdict.proved.append(
            f"{count(done, 'run')} re-executed: the world, the answers, the charges, the trials "
            "and the measurements are as recorded. Commands and model calls were not made again."
        )
