"""Errors that users see. Each message names the cause and, where there is one, the remedy."""

from collections.abc import Iterable


class FdeError(Exception):
    code = "error"


class Invalid(FdeError):
    """The input is wrong, and nothing was changed."""

    code = "invalid"


class NotFound(FdeError):
    code = "not_found"


class Forbidden(FdeError):
    code = "forbidden"


class Conflict(FdeError):
    """The request is sound, but does not fit the present state."""

    code = "conflict"


class Tampered(FdeError):
    """Stored evidence contradicts itself."""

    code = "tampered"


class HarnessFault(FdeError):
    """Our own failure. It is never the participant's score, and may be retried."""

    code = "harness_fault"


def unknown(what: str, given: object, valid: Iterable[object]) -> NotFound:
    choices = ", ".join(map(str, valid)) or "there are none"
    return NotFound(f"Unknown {what} {str(given)[:100]!r}. Choose from: {choices}.")
