"""What the sealer keeps on disk, apart from the database: its keys and its last checkpoint."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from ..errors import HarnessFault
from ..home import home, own_folder
from ..tlog.notes import Note, Signer, Verifier

_SEED_BYTES = 32


def _write_durably(path: Path, data: bytes) -> None:
    draft = path.with_name(f"{path.name}.new")
    with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


class Keyring:
    """One organisation's files in the folder `keys`."""

    def __init__(self, org: str) -> None:
        self.folder, self._stem = home() / "keys", quote(org, safe="")
        self.checkpoint_path = self.folder / f"{self._stem}.checkpoint"

    def _key_path(self, key_id: bytes) -> Path:
        return self.folder / f"{self._stem}.{key_id.hex()}.key"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A database's own lock would not do: a restored copy may be served with the same key."""
        own_folder(home(), 0o711)
        with (own_folder(self.folder) / f"{self._stem}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def create(self, origin: str | None = None) -> Signer:
        """A new key, for the log of this origin or for a new one."""
        seed = secrets.token_bytes(_SEED_BYTES)
        signer = Signer(origin or f"fdeledger/{self._stem}/{secrets.token_hex(8)}", seed)
        _write_durably(self._key_path(signer.verifier.id), f"{seed.hex()}\n".encode())
        return signer

    def _load(self, name: str, key_id: bytes) -> Signer | None:
        path = self._key_path(key_id)
        if not path.exists():
            return None
        try:
            signer = Signer(name, bytes.fromhex(path.read_text()))
        except ValueError:
            raise HarnessFault(f"The key in {path} is damaged. Restore it from a backup.") from None
        return signer if signer.verifier.id == key_id else None

    def signer(self, key: Verifier) -> Signer | None:
        found = self._load(key.name, key.id)
        return found if found and found.verifier == key else None

    def destroy(self, key: Verifier) -> None:
        self._key_path(key.id).unlink()

    def last_note(self) -> str | None:
        path = self.checkpoint_path
        return path.read_text("utf-8", errors="replace") if path.exists() else None

    def last_key(self) -> Verifier | None:
        """The key that signed the last checkpoint here, with no word from the database."""
        if (note := self.last_note()) is None:
            return None
        name, signature = Note.parse(note).signatures[0]
        signer = self._load(name, signature[:4])
        return signer.verifier if signer else None

    def remember(self, note: str) -> None:
        _write_durably(self.checkpoint_path, note.encode())

    def set_aside(self, successor: Verifier) -> None:
        """Keep the last checkpoint of a log that has ended: it shows how much was lost."""
        if self.checkpoint_path.exists():
            name = f"{self._stem}.before-{successor.id.hex()}.checkpoint"
            self.checkpoint_path.replace(self.folder / name)
