"""Where this installation keeps its files, and how unprivileged processes reach them."""

import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path

from .errors import HarnessFault

# A unix socket's path holds 107 bytes, and Postgres adds its own name to this folder's.
_LONGEST_RUNTIME_PATH = 75


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def home() -> Path:
    """The folder for the embedded database, the keys and the caches."""
    if given := os.environ.get("FDELEDGER_HOME"):
        return Path(given).expanduser().resolve()
    if is_root():
        return Path("/var/lib/fdeledger")
    from platformdirs import user_data_path

    return user_data_path("fdeledger")


def reachable(path: Path) -> bool:
    """Whether the unprivileged users that root hands its work to can get to `path`."""
    folders = (folder for folder in path.resolve().parents if folder.exists())
    return not is_root() or all(folder.stat().st_mode & stat.S_IXOTH for folder in folders)


def own_folder(path: Path, mode: int = 0o700, owner: tuple[int, int] | None = None) -> Path:
    """Make a folder if it is missing. One that exists keeps its permissions.

    Unless it has yet to be given to `owner`: its maker was killed, or has not got that far.
    """
    try:
        path.mkdir(mode, parents=True)
    except FileExistsError:
        if not owner or ((found := path.stat()).st_uid, found.st_gid) != (0, os.getegid()):
            return path
    except OSError as error:
        raise HarnessFault(
            f"Cannot create {path}: {error.strerror}. Set FDELEDGER_HOME to a folder you can write."
        ) from error
    path.chmod(mode)
    if owner:
        os.chown(path, *owner)
    return path


def runtime_path() -> Path:
    """The folder for sockets and live sandboxes. All of it can be rebuilt."""
    inside = home() / "run"
    if reachable(inside) and len(os.fsencode(inside)) <= _LONGEST_RUNTIME_PATH:
        return inside
    return Path("/var/tmp", "fdeledger-" + hashlib.sha256(os.fsencode(inside)).hexdigest()[:16])


def runtime() -> Path:
    own_folder(home(), 0o711)
    path = own_folder(runtime_path(), 0o711 if is_root() else 0o700)
    if path.lstat().st_uid != os.geteuid():
        raise HarnessFault(f"{path} belongs to another user. Remove it, or set FDELEDGER_HOME.")
    return path


def build_once(target: Path, fill: Callable[[Path], object]) -> Path:
    """Make a read-only cache folder, which racing processes see whole or not at all."""
    if not target.exists():
        draft = Path(tempfile.mkdtemp(dir=target.parent))
        try:
            fill(draft)
            for path in [draft, *draft.rglob("*")]:
                if not path.is_symlink():
                    path.chmod(0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644)
            draft.rename(target)
        except OSError:
            shutil.rmtree(draft)
            if not target.exists():
                raise
    return target


def reachable_copy(folder: Path, *skip: str) -> Path:
    """`folder`, or a copy of it if it lies where only root can go."""
    if reachable(folder / "any"):
        return folder
    name = hashlib.sha256(f"{folder}{folder.stat().st_mtime_ns}".encode()).hexdigest()[:16]
    ignore = shutil.ignore_patterns(*skip)
    return build_once(
        runtime() / f"copy-{name}",
        lambda draft: shutil.copytree(folder, draft, True, ignore, dirs_exist_ok=True),
    )
