"""What a bundle holds. The writer and the verifier both derive it from the events."""

from collections.abc import Callable, Iterator
from typing import Literal

from fdeledger.engagement.base import BlobKind, Event
from fdeledger.engagement.events.amendment import BlobErased
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.imports import ClaimRegraded, ImportRegistered
from fdeledger.engagement.events.run import RunStarted, Scored
from fdeledger.engagement.record import Record
from fdeledger.engagement.terms import Policy

Mode = Literal["standard", "full", "redact"]

FORMAT = b"fdeledger-bundle/1"
EXPORT, CHECKPOINT, LEAVES = "export.txt", "checkpoint.txt", "leaves.txt"
# Texts are many and small, so each stream's are packed into one member.
PACK_FOLDERS: dict[BlobKind, str] = {"text": "conversations", "model": "models"}
PACKED: dict[Mode, tuple[BlobKind, ...]] = {
    "redact": (),
    "standard": ("text",),
    "full": ("text", "model"),
}


def form(mode: Mode) -> str:
    """How the export's event names the mode."""
    return f"bundle:{mode}"


def events_name(stream: str) -> str:
    return f"events/{stream}.jsonl"


def pack_name(kind: BlobKind, stream: str) -> str:
    return f"{PACK_FOLDERS[kind]}/{stream}.txt"


def blob_name(digest: str) -> str:
    return f"blobs/{digest}"


def policy_member(policy: Policy) -> tuple[str, bytes]:
    return f"policies/{policy.digest}.json", policy.model_dump_json().encode()


def _cases(event: Event) -> list[str]:
    match event:
        case RunStarted():
            return [event.task.case_digest]
        case CampaignRegistered():
            return [task.case_digest for task in event.plan.tasks]
        case ClaimRegraded():
            return [event.measured.case_digest]
    return [name] if (name := vars(event).get("case_digest")) else []


class Contents:
    """All that one stream's events refer to."""

    def __init__(self) -> None:
        # By kind and digest, in the order of first mention: how its heading in a pack begins.
        self.packs: dict[BlobKind, dict[str, str]] = {kind: {} for kind in PACK_FOLDERS}
        self.erased: set[str] = set()
        self.policies: set[Policy] = set()
        self._files: set[str] = set()
        self._manifests: set[str] = set()

    def add(self, record: Record) -> None:
        event = record.event
        for name, kind in event.blobs():
            if kind not in self.packs:
                self._files.add(name)
            elif name not in self.packs[kind]:
                self.packs[kind][name] = f"--- {record.seq} {event.type} {name} "
        self._manifests.update(_cases(event))
        if type(event) is BlobErased:
            self.erased.add(event.blob)
        elif type(event) is CampaignRegistered:
            self.policies.add(event.plan.policy)
        elif type(event) in (RunStarted, Scored, ImportRegistered):
            self.policies.add(vars(event)["policy"])

    def files(self, files_of_case: Callable[[str], list[str]]) -> Iterator[str]:
        """The workspace's and the cases' blobs, but for those erased."""
        yield from sorted(self._files - self.erased)
        for manifest in sorted(self._manifests - self.erased):
            yield from (name for name in files_of_case(manifest) if name not in self.erased)
