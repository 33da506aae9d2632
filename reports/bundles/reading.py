"""A bundle: every member checked, and then a source for reports and re-execution."""

import functools
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from hashlib import sha256
from pathlib import Path

from fdeledger.engagement.base import BlobKind, Event, digest
from fdeledger.engagement.events.organisation import Exported
from fdeledger.engagement.record import Head, Record, decode, follow
from fdeledger.errors import Invalid, Tampered
from fdeledger.tlog.leaves import opaque
from fdeledger.tlog.notes import Checkpoint, Note
from sandboxes.case import manifest_digests

from . import layout
from .audit import Audit
from .history import History
from .members import MAX_BLOB_BYTES, MAX_TEXT_BYTES, Members, open_members
from .verdict import Verdict, count, some

MAX_LEAVES = 10_000_000
_SMALL = 2**16
_EXPORT = re.compile(re.escape(layout.FORMAT) + rb"\n([0-9a-f]{64})\n(.+)\n")
_HEADING = re.compile(rb"(--- [0-9]+ [!-~]+ ([0-9a-f]{64}) )(erased|0|[1-9][0-9]{0,9})\n")


class Bundle:
    def __init__(self, members: Members, cleanup: ExitStack, held: str | None = None) -> None:
        """Check the log, and the export's own event, which says what must be here."""
        self._members, self._cleanup = members, cleanup
        self._record = self._export()
        event, modes = self._record.event, {layout.form(mode): mode for mode in layout.PACKED}
        if not isinstance(event, Exported) or event.form not in modes:
            raise Tampered(f"{layout.EXPORT} does not record the export of a bundle.")
        self.org, self.subject, self.mode = self._record.org, event.stream, modes[event.form]
        self._streams = sorted(Path(name).stem for name in members.under("events"))
        self.history = History({*map(opaque, [*self._streams, self._record.stream])}, held)
        self.note = self._log()
        self._first: dict[str, type[Event]] = {}
        self._files_of_case = functools.cache(self._read_manifest)

    def _export(self) -> Record:
        if not (match := _EXPORT.fullmatch(self._members.read(layout.EXPORT, _SMALL))):
            raise Tampered(f"{layout.EXPORT} is not in the format {layout.FORMAT.decode()}.")
        return decode(match[2], sha256(bytes.fromhex(match[1].decode()) + match[2]).digest())

    def _log(self) -> str:
        note = self._members.read(layout.CHECKPOINT, _SMALL).decode(errors="replace")
        size = Checkpoint.of(note).size
        if len(Note.parse(note).signatures) > 1:
            raise Tampered("The checkpoint carries a signature that is not the log's.")
        if size > MAX_LEAVES:
            raise Tampered(f"The log is past the limit of {MAX_LEAVES:,} leaves.")
        for line in self._members.lines(layout.LEAVES, _SMALL):
            if self.history.tree.size == size:
                raise Tampered("There are more leaves than were signed.")
            self.history.add(line)
        self.history.check(note)
        sealed = self.history.of(self._record.stream)
        if not sealed or (sealed.links or {}).get(self._record.seq) != self._record.link:
            raise Tampered(f"{layout.EXPORT} is not an event that the log has sealed.")
        return note

    def examine(self, verdict: Verdict) -> None:
        verdict.subject, verdict.mode = self.subject, self.mode
        verdict.exported_at, verdict.ignored = self._record.at, self._members.ignored
        verdict.checkpoint, verdict.key = self.note, str(self.history.key)
        audit = Audit(self, self.history, verdict)
        audit.stream(self.subject)
        if campaign := audit.campaigns.get(self.subject):
            for run in campaign.slots:
                if layout.events_name(run) in self._members:
                    audit.stream(run)
            audit.account(campaign)
        if self._members.unread and not verdict.problems:
            extra = some(sorted(self._members.unread))
            verdict.problems.append(f"Nothing signed accounts for these members: {extra}.")
        audit.sum_up()
        if not verdict.problems:
            self._tell_what_is_absent(audit, verdict)

    def _tell_what_is_absent(self, audit: Audit, verdict: Verdict) -> None:
        here = {*map(opaque, [*audit.seen, self._record.stream])}
        others = [sealed for name, sealed in self.history.streams.items() if name not in here]
        kinds = Counter(sealed.kind for sealed in others)
        verdict.left_out = {kind: kinds[kind] for kind in ("campaign", "run", "import", "other")}
        verdict.notes.append(
            f"This is how things stood at {self._record.at}, by the exporter's clock. The log also "
            f"holds {count(kinds['campaign'], 'campaign')}, {count(kinds['run'], 'run')}, "
            f"{count(kinds['import'], 'import')} and {count(kinds['other'], 'other stream')} "
            "that this bundle leaves out."
        )
        for campaign in audit.campaigns.values():
            if campaign.id != self.subject:
                verdict.notes.append(
                    f"This is one run of {campaign.plan.size:,} planned in campaign {campaign.id}. "
                    "Ask for the campaign's bundle to see that it is not a chosen one."
                )
        if verdict.ignored:
            verdict.notes.append(f"Ignored, as Finder's own: {some(verdict.ignored)}.")

    def read(self, stream: str) -> Iterator[Record]:
        name = layout.events_name(stream)
        if name not in self._members:
            return
        for record in follow(Head(self.org, stream), self._members.lines(name)):
            if record.seq == 1:
                self._first[stream] = type(record.event)
            yield record

    def check_unsealed(self, record: Record) -> None:
        raise Tampered(f"Stream {record.stream}, event {record.seq}: no leaf covers it.")

    def check_contents(self, stream: str, contents: layout.Contents) -> None:
        for name, data in map(layout.policy_member, contents.policies):
            if self._unchecked(name) and self._members.read(name, _SMALL) != data:
                raise Tampered(f"{name} is not the policy that the events pin.")
        for kind in layout.PACKED[self.mode]:
            if contents.packs[kind]:
                self._check_pack(stream, kind, contents)
        if self.mode == "full":
            for blob in contents.files(self._files_of_case):
                name = layout.blob_name(blob)
                if self._unchecked(name) and self._members.digest(name) != blob:
                    raise Tampered(f"{name} does not match its digest.")

    def _unchecked(self, name: str) -> bool:
        return name in self._members.unread or name not in self._members

    def _check_pack(self, stream: str, kind: BlobKind, contents: layout.Contents) -> None:
        name, expected = layout.pack_name(kind, stream), iter(contents.packs[kind].values())
        for heading, blob, data in self._pack(name):
            if heading != next(expected, None) or (data is None) != (blob in contents.erased):
                raise Tampered(f"{name} does not hold what the events refer to, at {blob}.")
        if next(expected, None):
            raise Tampered(f"{name} is cut short.")

    def _pack(self, name: str) -> Iterator[tuple[str, str, bytes | None]]:
        with self._members.open(name) as file:
            while line := file.readline(_SMALL):
                if not (match := _HEADING.fullmatch(line)):
                    raise Tampered(f"{name} has a malformed heading.")
                heading, blob, size = map(bytes.decode, match.groups())
                data = None
                if size != "erased":
                    if int(size) > MAX_TEXT_BYTES:
                        raise Tampered(f"A text in {name} is past {MAX_TEXT_BYTES:,} bytes.")
                    data = file.read(int(size))
                    if digest(data) != blob or file.read(1) != b"\n":
                        raise Tampered(f"The text {blob} in {name} does not match its digest.")
                yield heading, blob, data

    def _file(self, blob: str) -> bytes:
        data = self._members.read(layout.blob_name(blob), MAX_BLOB_BYTES)
        if digest(data) != blob:
            raise Tampered(f"{layout.blob_name(blob)} does not match its digest.")
        return data

    def _read_manifest(self, blob: str) -> list[str]:
        try:
            return manifest_digests(self._file(blob))
        except Invalid as error:
            raise Tampered(f"The case {blob} is malformed: {error}") from None

    @functools.cached_property
    def _texts(self) -> sqlite3.Connection:
        """Packs cannot be read out of order, so their texts go into a temporary file."""
        texts = self._cleanup.enter_context(closing(sqlite3.connect("", check_same_thread=False)))
        texts.execute("CREATE TABLE text (digest TEXT PRIMARY KEY, data BLOB)")
        for folder in layout.PACK_FOLDERS.values():
            for name in self._members.under(folder):
                rows = ((blob, data) for _, blob, data in self._pack(name) if data is not None)
                texts.executemany("INSERT OR IGNORE INTO text VALUES (?, ?)", rows)
        return texts

    def fetch(self, digests: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        for blob in set(digests):
            if layout.blob_name(blob) in self._members:
                yield blob, self._file(blob)
            else:
                query = "SELECT digest, data FROM text WHERE digest = ?"
                yield from self._texts.execute(query, [blob]).fetchall()

    def streams(self, *first_events: type[Event]) -> list[str]:
        return [s for s in self._streams if not first_events or self._first[s] in first_events]

    def checkpoint(self) -> tuple[str, str]:
        return self.note, str(self.history.key)


@contextmanager
def examined(path: Path, verdict: Verdict, held: str | None = None) -> Iterator[Bundle]:
    """Raises `Tampered` if not even the log holds. All else that is found goes in `verdict`."""
    with ExitStack() as cleanup:
        bundle = Bundle(cleanup.enter_context(open_members(path)), cleanup, held)
        bundle.examine(verdict)
        yield bundle


@contextmanager
def checked(path: Path) -> Iterator[Bundle]:
    verdict = Verdict()
    with examined(path, verdict) as bundle:
        if verdict.problems:
            raise Tampered(f"{path} fails verification. {verdict.problems[0]}")
        yield bundle
