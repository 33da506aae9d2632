"""The host's end of `bin/ask` and `bin/pilot`: a socket that belongs to one command of one run."""

import socket
from collections import Counter

from fdeledger.engagement.base import digest
from fdeledger.errors import FdeError, Invalid

from . import contacts, view, wording
from .retries import contact_prefix
from .session import Session

MAX_REQUEST_BYTES = 2**16
USAGE = """\
bin/ask --who            the customer's people
bin/ask ID TEXT...       write to one of them
bin/ask --inbox          messages sent to you
bin/ask --now            the customer's date and time
bin/ask --wait 6h | 2d   let time pass
bin/pilot                run a trial, where the engagement has them"""


class Desk:
    def __init__(self, session: Session, command_key: str | None) -> None:
        self._session, self._command_key = session, command_key
        self._seen: Counter[bytes] = Counter()

    def __call__(self, connection: socket.socket) -> None:
        connection.settimeout(10)
        with connection.makefile("rb") as stream:
            request = stream.read(MAX_REQUEST_BYTES + 1)
        try:
            if len(request) > MAX_REQUEST_BYTES:
                raise Invalid("That message is too long.")
            with self._session.lock:
                words = request.decode(errors="surrogateescape").split("\0")
                reply = "0" + self._answer(words, self._key(request))
        except FdeError as error:
            reply = f"1{error}"
        connection.sendall(reply.encode(errors="replace") + b"\n")

    def _key(self, request: bytes) -> str | None:
        """A command that is retried after a crash does not pay again for the same contacts."""
        if self._command_key is None:
            return None
        self._seen[request] += 1
        return f"{contact_prefix(self._command_key)}{self._seen[request]}-{digest(request)}"

    def _answer(self, words: list[str], key: str | None) -> str:
        session = self._session
        match words:
            case ["pilot"]:
                return contacts.trial(session, key).feedback
            case ["ask", "--who"]:
                return wording.directory(view.directory(session))
            case ["ask", "--now"]:
                return wording.now(view.now(session))
            case ["ask", "--inbox"]:
                return wording.inbox(contacts.read_inbox(session, key))
            case ["ask", "--wait", time]:
                return wording.now(contacts.wait(session, wording.hours(time), key))
            case [_, "--help" | "-h"]:
                return USAGE
            case ["ask", to, *text] if text and not to.startswith("-"):
                return wording.answer(contacts.ask(session, to, " ".join(text), key))
        raise Invalid(USAGE)
