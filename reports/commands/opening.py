"""Where a command reads from: a bundle if its argument is one, and otherwise the ledger."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fdeledger import terminal

from ..source import LedgerSource, Source, open_bundle
from ..study import MANUAL


def is_bundle(given: str) -> bool:
    """An id holds no dot and no slash."""
    path = Path(given)
    return given not in ("", MANUAL) and (bool(path.suffix) or path.name != given or path.exists())


@contextmanager
def opened(given: str | None) -> Iterator[tuple[Source, str | None]]:
    """The source, and the id that is still to be looked up in it."""
    if given and is_bundle(given):
        with open_bundle(Path(given)) as bundle:
            yield bundle, None
    else:
        yield LedgerSource(terminal.organisation()), given
