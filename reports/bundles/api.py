"""REST for the log, bundles and replay. The web service signs nothing unless it has the key."""

import tempfile
from typing import Literal

from django.http import FileResponse
from pydantic import Field

from fdeledger.accounts import REPORT_READERS, STAFF
from fdeledger.api.base import ApiView, operation
from fdeledger.api.paging import MAX_PAGE, Page
from fdeledger.engagement.base import Event, Frozen
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.imports import ImportRegistered
from fdeledger.engagement.events.run import RunStarted, Score
from fdeledger.engagement.terms import Policy
from fdeledger.ledger import log, sealing, store
from fdeledger.tlog import notes
from grading import score
from grading.reexecute import reexecute

from ..source import LedgerSource
from .export import export
from .layout import Mode

_MOST = 2**53


class SignedCheckpoint(Frozen):
    note: str = Field(description="The signed note. Keep it, for `fdeledger verify --since`.")
    origin: str
    size: int
    root: str
    key: str = Field(description="The verifier key, as this server states it.")


def _described(org: str, note: str) -> SignedCheckpoint:
    origin, size, root = notes.Checkpoint.of(note)
    key = str(log.key_at(org, size))
    return SignedCheckpoint(note=note, origin=origin, size=size, root=notes.b64(root), key=key)


class BySize(Frozen):
    after: int = Field(0, ge=0, le=_MOST, description="The `next` of the page before.")
    limit: int = Field(100, ge=1, le=MAX_PAGE)


class Checkpoints(ApiView):
    @operation(REPORT_READERS)
    def get(self, query: BySize) -> Page[SignedCheckpoint]:
        """List the signed checkpoints, oldest first."""
        org = self.principal.org
        found = log.checkpoints(org, query.after, query.limit + 1)
        items = [_described(org, note) for _, note in found[: query.limit]]
        return Page(items=items, next=str(items[-1].size) if len(found) > query.limit else None)

    @operation(STAFF, status=201)
    def post(self) -> SignedCheckpoint:
        """Seal every stream as it stands. If nothing is new, the same checkpoint comes back."""
        org = self.principal.org
        return _described(org, sealing.checkpoint(org, may_create=False))


class LatestCheckpoint(ApiView):
    @operation(REPORT_READERS)
    def get(self) -> SignedCheckpoint:
        """Get the newest signed checkpoint, and the key that checks it."""
        return _described(self.principal.org, log.checkpoint_at(self.principal.org))


class InTree(Frozen):
    size: int | None = Field(None, ge=1, le=_MOST, description="A checkpoint's. Default: newest.")


class Inclusion(Frozen):
    index: int
    leaf: str
    hashes: list[str] = Field(description="In base64, from the leaf's sibling up.")
    checkpoint: SignedCheckpoint
    file: str = Field(description="The same proof, in the form of c2sp.org/tlog-proof.")


class InclusionProof(ApiView):
    @operation(STAFF)
    def get(self, stream: str, query: InTree) -> Inclusion:
        """Prove that a run's or campaign's head is in a checkpoint.

        This does not show that the head is the last one sealed. A bundle does.
        """
        proof = log.inclusion(self.principal.org, stream, query.size)
        return Inclusion(
            index=proof.position,
            leaf=proof.leaf.decode(),
            hashes=[*map(notes.b64, proof.hashes)],
            checkpoint=_described(self.principal.org, proof.note),
            file=notes.proof_file(proof.position, proof.hashes, proof.note),
        )


class Between(InTree):
    old: int = Field(ge=1, le=_MOST, description="The size of the checkpoint that you kept.")


class Consistency(Frozen):
    old: int
    hashes: list[str] = Field(description="In base64, as in RFC 6962.")
    checkpoint: SignedCheckpoint


class ConsistencyProof(ApiView):
    @operation(REPORT_READERS)
    def get(self, query: Between) -> Consistency:
        """Prove that a checkpoint only adds to an older one."""
        org = self.principal.org
        newer = _described(org, log.checkpoint_at(org, query.size))
        hashes = log.consistency(org, query.old, newer.size)
        return Consistency(old=query.old, hashes=[*map(notes.b64, hashes)], checkpoint=newer)


class BundleWanted(Frozen):
    mode: Mode = Field(
        "standard",
        description="`full` adds cases, files and model calls. `redact` leaves out all free text.",
    )


def _bundle(view: ApiView, what: str, given: str, mode: Mode, *kinds: type[Event]) -> FileResponse:
    org, actor = view.principal.org, view.principal.actor
    stream = store.resolve(org, what, given, *kinds)
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    try:
        export(org, stream, file, mode, actor, view.key, may_create_key=False)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    name = f"{stream}.zip"
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/zip")


class RunBundle(ApiView):
    @operation(STAFF, produces=("application/zip",))
    def post(self, run: str, body: BundleWanted) -> FileResponse:
        """Export a run as a bundle. The export is recorded and sealed."""
        return _bundle(self, "run", run, body.mode, RunStarted)


class CampaignBundle(ApiView):
    @operation(STAFF, produces=("application/zip",))
    def post(self, campaign: str, body: BundleWanted) -> FileResponse:
        """Export a campaign with all its runs, or an import. The export is recorded and sealed."""
        return _bundle(self, "campaign", campaign, body.mode, CampaignRegistered, ImportRegistered)


class ReplayWanted(Frozen):
    policy: Policy | None = Field(None, description="Also score under this policy.")
    execute: bool = Field(False, description="Also repeat the run in a sandbox.")


class ReplayedGrading(Frozen):
    seq: int
    recorded: Score
    recomputed: Score
    what_if: Score | None


class Execution(Frozen):
    verdict: Literal["reproduced", "differs", "not_reproducible", "unavailable"]
    seq: int | None
    field: str | None
    detail: str
    environment: str | None


class Replay(Frozen):
    run: str
    agrees: bool = Field(description="False if anything differs from its record.")
    gradings: list[ReplayedGrading]
    execution: Execution | None


class RunReplay(ApiView):
    @operation(STAFF)
    def get(self, run: str) -> Replay:
        """Recompute each of a run's scores from its events."""
        return self._replay(run, ReplayWanted())

    @operation(STAFF)
    def post(self, run: str, body: ReplayWanted) -> Replay:
        """Recompute a run's scores under another policy, or repeat it. Nothing is recorded."""
        return self._replay(run, body)

    def _replay(self, run: str, wanted: ReplayWanted) -> Replay:
        source = LedgerSource(self.principal.org)
        run = store.resolve(source.org, "run", run, RunStarted)
        gradings = list(score.replay(source.read(run), wanted.policy))
        found = reexecute(source.read(run), source.fetch) if wanted.execute else None
        return Replay(
            run=run,
            agrees=all(one.agrees for one in gradings)
            and not (found and found.verdict == "differs"),
            gradings=[
                ReplayedGrading(**one._asdict() | {"recorded": one.recorded.result})
                for one in gradings
            ],
            execution=Execution(**found._asdict()) if found else None,
        )
