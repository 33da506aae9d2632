"""FDE-Gym's run folders, read as claims. Nothing in them is run or changed."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, NonNegativeInt, TypeAdapter, ValidationError

from fdeledger.documents import explain, parse_json, read_text
from fdeledger.engagement.base import Blobs, Name
from fdeledger.engagement.events.imports import Chain, ResultClaimed
from fdeledger.engagement.terms import Policy
from fdeledger.errors import Invalid
from grading.measure import BROKEN, readable
from grading.score import BROKEN_UPLIFT, Tally, four_places

from . import contact_log
from .explain import TOLERANCE
from .numbers import LARGEST
from .sheets import MAX_ROWS

MAX_SEARCH_DEPTH = 3
UNNAMED_AGENT = "unknown"
_PASSED_OVER = ("_aborted", "__MACOSX")
_BENCH_NAME = re.compile(r".+\.v\d+-L\d-(?P<slug>.+)-(?P<rep>\d{1,9})")


class _Agent(BaseModel):
    slug: Name | None = None
    model: Name | None = None
    usd: float | None = Field(None, ge=0, le=LARGEST)
    seconds: float | None = Field(None, ge=0, le=LARGEST)


class _Discovery(BaseModel):
    key_fact_coverage: float | None = Field(None, ge=0, le=1)


class _Stated(BaseModel):
    """`result.json`. The harness lets NaN through."""

    kpi: float | None
    kpi_baseline: float | None = None
    kpi_oracle: float | None = None
    uplift: float
    uplift_net: float
    incidents: list[Any] | None = None
    discovery: _Discovery = _Discovery()
    agent: _Agent = _Agent()
    rep: NonNegativeInt | None = None

    @property
    def raw_uplift(self) -> float | None:
        if self.kpi is None or self.kpi_baseline is None or self.kpi_oracle is None:
            return None
        span = self.kpi_oracle - self.kpi_baseline
        uplift = (self.kpi - self.kpi_baseline) / span if span else 0.0
        return four_places(uplift) if abs(uplift) < LARGEST else None


_IDENTITY, _STATED = TypeAdapter(contact_log.Identity), TypeAdapter(_Stated)


class RunFolder(NamedTuple):
    path: Path
    claim: ResultClaimed
    log: contact_log.Log
    altered: str | None  # the incident that a broken chain is


def _find(folder: Path, depth: int = 0) -> Iterator[Path]:
    if any((folder / name).exists() for name in ("meta.json", "result.json", "logs/ask.jsonl")):
        yield folder
    elif depth < MAX_SEARCH_DEPTH and not folder.name.endswith("-ledger"):
        for child in sorted(folder.iterdir()):
            if child.is_dir() and child.name not in _PASSED_OVER and not child.name.startswith("."):
                yield from _find(child, depth + 1)


def _stated(folder: Path) -> _Stated | None:
    path = folder / "result.json"
    return parse_json(str(path), read_text(path), _STATED) if path.exists() else None


def _agents(folders: dict[Path, _Stated | None]) -> dict[Path, str]:
    """A run's agent is its model, or its slug where several set-ups share that model."""
    agents, slugs = {}, defaultdict(set)
    for folder, stated in folders.items():
        named = _BENCH_NAME.fullmatch(folder.name)
        agent = stated.agent if stated else _Agent()
        agents[folder] = agent.slug or (named and named["slug"]) or agent.model or UNNAMED_AGENT
        if agent.model:
            slugs[agent.model].add(agents[folder])
    models = {min(names): model for model, names in slugs.items() if len(names) == 1}
    return {folder: models.get(slug, slug) for folder, slug in agents.items()}


def _result(stated: _Stated, charges: float, altered: str | None, blobs: Blobs) -> dict[str, Any]:
    """The stated figures, and where they do not follow from the rest of the folder."""
    incidents, findings = list(map(readable, stated.incidents or ())), []
    uplift, adjusted, score = stated.raw_uplift, stated.uplift, stated.uplift_net
    if not (abs(adjusted) < LARGEST and abs(score) < LARGEST):
        findings.append("The stated score is not a usable number, so the uplift counts as -1.")
        incidents.append(BROKEN.encode())
        uplift = adjusted = BROKEN_UPLIFT
        score = four_places(adjusted - charges)
    elif uplift is not None:
        follows = four_places((min(uplift, 0) if incidents else uplift) - charges)
        if round(max(abs(follows - score), abs(follows + charges - adjusted)), 4) > TOLERANCE:
            findings.append(
                f"result.json states an uplift of {adjusted:g} and a score of {score:g}, but its "
                f"own KPI, incidents and log give {follows + charges:.4f} and {follows:.4f}."
            )
    if altered:
        findings.append(f"{altered} Its stated score was {score:g}.")
        incidents.append(altered.encode())
        # Cutting a charge out of the log must not lower the charges below those stated.
        score = four_places(min(adjusted, 0) - max(charges, adjusted - score))
        adjusted = min(adjusted, 0.0)
    return {
        "score": score,
        "kpi": stated.kpi if stated.kpi is not None and math.isfinite(stated.kpi) else None,
        "uplift": uplift,
        "adjusted_uplift": adjusted,
        "charges": four_places(adjusted - score),
        "incidents": len(incidents),
        "incident_texts": tuple(map(blobs.add, incidents)),
        "findings": tuple(map(blobs.add, findings)),
        "key_fact_coverage": stated.discovery.key_fact_coverage,
        "usd": stated.agent.usd,
        "seconds": stated.agent.seconds,
    }


def _read(folder: Path, stated: _Stated | None, agent: str, keys: Path, blobs: Blobs) -> RunFolder:
    meta = folder / "meta.json"
    task = parse_json(str(meta), read_text(meta), _IDENTITY).task
    log = contact_log.read(folder / "logs" / "ask.jsonl")
    chain: Chain = "unverified"
    altered = None
    if sealed := contact_log.seal(keys, folder.name):
        cause = contact_log.alteration(log, sealed, keys, folder.name)
        if sealed.task != task:
            cause = f"meta.json says {json.dumps(task)}, and the ledger {json.dumps(sealed.task)}"
        altered = cause and f"The run's record was altered: {cause}."
        task, chain = sealed.task, "altered" if altered else "verified"
    tally = Tally(log.contacts)
    penalties = tally.penalties(Policy())
    result: dict[str, Any]
    if stated:
        result = _result(stated, penalties.total, altered, blobs)
    else:
        findings = filter(None, ["It has no result.json: it was never graded.", altered])
        result = {"score": None, "charges": penalties.total}
        result["findings"] = tuple(map(blobs.add, findings))
    adds_up = round(abs(result["charges"] - penalties.total), 4) <= TOLERANCE
    try:
        claim = ResultClaimed(
            origin=folder.name,
            agent=agent,
            case=task[0],
            variant=task[1],
            level=task[2],
            penalties=penalties if adds_up else None,
            questions=tally.questions,
            chain=chain,
            log=blobs.add(log.text),
            **result,
        )
    except ValidationError as error:
        raise explain(error, str(folder)) from None
    return RunFolder(folder, claim, log, altered)


def read(
    path: Path, blobs: Blobs, keys: Path | None = None, agent: str | None = None
) -> list[RunFolder]:
    """The run folder at `path`, or those below it.

    `keys` is the harness's ledger. By default it lies beside the runs, as `NAME-ledger`.
    """
    if keys and not keys.is_dir():
        raise Invalid(f"There is no folder of keys at {keys}.")
    found = list(_find(path.resolve()))
    if not found:
        raise Invalid(f"{path} holds no FDE-Gym run folder. Each has a meta.json.")
    if len(found) > MAX_ROWS:
        raise Invalid(f"{path} holds more than the limit of {MAX_ROWS:,} runs.")
    folders = {folder: _stated(folder) for folder in found}
    agents, runs = _agents(folders), []
    taken: set[object] = set()
    latest: Counter[object] = Counter()
    for folder, stated in folders.items():
        beside = folder.parent.parent / f"{folder.parent.name}-ledger"
        run = _read(folder, stated, agent or agents[folder], keys or beside, blobs)
        task = run.claim.agent, run.claim.case, run.claim.variant, run.claim.level
        named = _BENCH_NAME.fullmatch(folder.name)
        repeat = stated.rep if stated and stated.rep is not None else named and int(named["rep"])
        if repeat is None or (task, repeat) in taken:
            repeat = latest[task] + 1
        taken.add((task, repeat))
        latest[task] = max(latest[task], repeat)
        runs.append(run._replace(claim=run.claim.model_copy(update={"repeat": repeat})))
    return runs
