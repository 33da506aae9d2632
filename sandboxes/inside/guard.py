"""Keeps case code from reading through a participant's link, which could lead to its answers.

The launcher sweeps such links away, but not while delivered code still runs, or if it is killed.
"""

from __future__ import annotations

import builtins
import errno
import io
import os
import sys
from collections.abc import Callable
from typing import Any

import launcher

_PATHS = (str, bytes, os.PathLike)


def _missing(path: str) -> OSError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event in ("open", "sqlite3.connect") and isinstance(args[0], _PATHS):
        path = os.fsdecode(args[0])
        if event == "sqlite3.connect" and path.startswith("file:"):
            from urllib.parse import unquote, urlsplit

            path = unquote(urlsplit(path).path)
        if not launcher.is_harmless(path):
            raise _missing(path)
    elif event == "os.system" or (event == "subprocess.Popen" and args[0] != sys.executable):
        launcher.sweep()  # the other program will have no guard


def _checked(opener: Callable[..., Any]) -> Callable[..., Any]:
    """A running delivery can swap a file for a link after the audit, so look at what was opened."""

    def checked(file: Any, *args: Any, **options: Any) -> Any:
        if not isinstance(file, _PATHS):
            return opener(file, *args, **options)
        path = os.fsdecode(file)
        expected = launcher.resolve(path)
        if expected is None:
            raise _missing(path)
        opened = opener(file, *args, **options)
        if launcher.is_shared(expected):
            actual = os.readlink(f"/proc/self/fd/{opened.fileno()}")
            if not launcher.is_shared(actual):
                opened.close()
                raise _missing(path)
        return opened

    return checked


def install() -> None:
    sys.addaudithook(_audit)
    builtins.open = io.open = _checked(io.open)
