"""Writing a bundle. The export is itself a sealed event, which fixes what the bundle must hold."""

import functools
import os
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

from pydantic import BaseModel

from fdeledger import accounts
from fdeledger.engagement.base import digest
from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.imports import ImportRegistered
from fdeledger.engagement.events.organisation import Exported
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.record import Head, Key, Record
from fdeledger.errors import Conflict, Invalid, NotFound, Tampered
from fdeledger.ledger import blobs, log, sealing, store
from fdeledger.tlog.notes import Checkpoint
from sandboxes.case import manifest_digests

from . import layout
from .layout import Mode

EXPORTABLE = (RunStarted, CampaignRegistered, ImportRegistered)

_ALWAYS = (
    "Every event: scores, charges, held-out results by item, seeds, variants, fact and topic ids, "
    "file names, agents' and accounts' names, idempotency keys and times.",
    "How many other streams the organisation has, of which kind and length, but nothing in them.",
)
_PLAN = "The campaign's plan, with agents' commands and endpoints, and the seeds of all its runs."
_TEXTS = "Questions, answers, commands and their output, trial feedback, notes and reasons."
_BY_MODE: dict[Mode, tuple[str, ...]] = {
    "redact": (),
    "standard": (_TEXTS,),
    "full": (
        _TEXTS,
        "The cases, with their graders, answers and reference solutions.",
        "Every version of every workspace file, and every model call's prompt and reply.",
    ),
}


class Export(BaseModel):
    subject: str
    mode: Mode
    streams: int
    checkpoint: str
    key: str
    discloses: list[str]


def _gone(name: str) -> Tampered:
    return Tampered(f"Blob {name} is gone. If it was erased just now, export again.")


class _Writer:
    def __init__(self, org: str, archive: zipfile.ZipFile, mode: Mode) -> None:
        self._org, self._archive, self._mode = org, archive, mode
        self._written: set[str] = set()
        self._files_of_case = functools.cache(lambda name: manifest_digests(blobs.get(org, name)))

    def member(self, name: str, parts: Iterable[bytes]) -> None:
        if name in self._written:
            return
        self._written.add(name)
        info = zipfile.ZipInfo(name)
        info.compress_type, info.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
        with self._archive.open(info, "w", force_zip64=True) as file:
            file.writelines(parts)

    def stream(self, stream: str, sealed: int) -> None:
        contents = layout.Contents()

        def bodies() -> Iterator[bytes]:
            for record, body in islice(store.read_rows(Head(self._org, stream)), sealed):
                contents.add(record)
                yield body + b"\n"

        self.member(layout.events_name(stream), bodies())
        for name, data in sorted(map(layout.policy_member, contents.policies)):
            self.member(name, [data])
        for kind in layout.PACKED[self._mode]:
            if pack := contents.packs[kind]:
                self.member(layout.pack_name(kind, stream), self._pack(pack, contents.erased))
        if self._mode == "full":
            files = dict.fromkeys(contents.files(self._files_of_case))
            new = [blob for blob in files if layout.blob_name(blob) not in self._written]
            for blob, stored in blobs.in_order(self._org, new):
                if stored is None:
                    raise _gone(blob)
                self.member(layout.blob_name(blob), [stored])

    def _pack(self, headings: dict[str, str], erased: set[str]) -> Iterator[bytes]:
        for blob, data in blobs.in_order(self._org, list(headings)):
            if blob in erased:  # even if another stream has stored the same text since
                yield f"{headings[blob]}erased\n".encode()
            elif data is None:
                raise _gone(blob)
            else:
                yield f"{headings[blob]}{len(data)}\n".encode() + data + b"\n"


def _scope(org: str, subject: str) -> tuple[list[str], Campaign | None]:
    """The streams that belong in the bundle, if they have been started."""
    first = next(store.read(org, subject), None)
    if first is None or not isinstance(first.event, EXPORTABLE):
        raise NotFound("There is no such run, campaign or import.")
    match first.event:
        case CampaignRegistered():
            campaign = Campaign.fold(store.read(org, subject))
            return [subject, *campaign.slots], campaign
        case RunStarted(campaign=str(planned_in)):
            return [planned_in, subject], Campaign.fold(store.read(org, planned_in))
    return [subject], None


def _receipt(record: Record) -> bytes:
    before = store.head_at(record.org, record.stream, record.seq - 1)
    _, body = next(store.read_rows(before))
    return b"\n".join([layout.FORMAT, before.link.hex().encode(), body, b""])


@contextmanager
def _whole_or_not_at_all(target: Path | IO[bytes]) -> Iterator[IO[bytes]]:
    if not isinstance(target, Path):
        yield target
        return
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise Invalid(f"Cannot write {target}: name a file, in a folder that exists.")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".export-") as folder:
        draft = Path(folder, "bundle.zip")
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def export(
    org: str,
    stream: str,
    file: Path | IO[bytes],
    mode: Mode,
    actor: str,
    key: str | None = None,
    *,
    may_create_key: bool = True,
) -> Export:
    """Record the export, have it sealed, and write the run, campaign or import as sealed."""
    streams, campaign = _scope(org, stream)
    if campaign and campaign.plan.purpose == "acceptance" and not campaign.closed:
        raise Conflict(
            "This acceptance campaign is still open, and a bundle would give away its seeds. "
            f"Export after `fdeledger campaign close {campaign.id}`. Until then, keep the output "
            "of `fdeledger checkpoint`: it pins the plan and discloses nothing."
        )
    with _whole_or_not_at_all(file) as output, zipfile.ZipFile(output, "w") as archive:
        act = Exported(stream=stream, form=layout.form(mode))
        request = None if key is None else Key(key, digest(act.model_dump_json().encode()))
        record = accounts.record(org, act, actor, key=request)
        note = sealing.checkpoint(org, [*streams, record.stream], may_create=may_create_key)
        size = Checkpoint.of(note).size
        sealed, writer = log.sealed_heads(org, size), _Writer(org, archive, mode)
        writer.member(layout.EXPORT, [_receipt(record)])
        writer.member(layout.CHECKPOINT, [note.encode()])
        writer.member(layout.LEAVES, (row.data + b"\n" for row in log.rows(org, size)))
        started = [one for one in streams if one in sealed]
        for one in started:
            writer.stream(one, sealed[one])
    return Export(
        subject=stream,
        mode=mode,
        streams=len(started),
        checkpoint=note,
        key=str(log.key_at(org, size)),
        discloses=[*_ALWAYS, *([_PLAN] if campaign else []), *_BY_MODE[mode]],
    )
