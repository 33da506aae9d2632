"""Every error as one status, code and message, whichever door it leaves by."""

import logging
from typing import NamedTuple

import psycopg
from django import db
from django.core.exceptions import BadRequest, SuspiciousOperation
from django.http import Http404, UnreadablePostError
from pydantic import ValidationError
from rest_framework.exceptions import APIException

from ..accounts import Principal
from ..documents import explain
from ..engagement.base import Frozen
from ..errors import Conflict, FdeError, Forbidden, Invalid, NotFound, Tampered

log = logging.getLogger(__name__)


class TooLarge(Invalid):
    code = "too_large"


class Cause(Frozen):
    code: str
    message: str


class Error(Frozen):
    error: Cause


class Failure(NamedTuple):
    status: int
    code: str
    message: str

    def as_json(self) -> str:
        message = self.message.encode(errors="replace").decode()
        return Error(error=Cause(code=self.code, message=message)).model_dump_json()


NO_SUCH_ADDRESS = Failure(404, "not_found", "There is nothing at this address.")
BUG = Failure(
    500, "internal", "The service failed. Its log has the cause, under this request's id."
)
_DATABASE_AWAY = (psycopg.OperationalError, db.OperationalError)
_STATUSES = {
    TooLarge: 413,
    Invalid: 400,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    Tampered: 409,
}


def describe(error: Exception, principal: Principal | None) -> Failure:
    """What the caller is told. Whatever is our own fault is logged too."""
    match error:
        case ValidationError():
            return Failure(400, Invalid.code, str(explain(error, "The request")))
        case APIException():
            return Failure(error.status_code, error.default_code, str(error.detail))
        case Http404():
            return NO_SUCH_ADDRESS
        case BadRequest() | SuspiciousOperation() | UnreadablePostError():
            return Failure(400, Invalid.code, f"The request cannot be read: {error}")
        case FdeError():
            for kind, status in _STATUSES.items():
                if isinstance(error, kind):
                    return Failure(status, error.code, str(error))
    log.error("request failed", exc_info=error)
    causes = error, error.__cause__
    if any(isinstance(one, psycopg.errors.DiskFull) for one in causes):
        message = "The database's disk is full. Once it has room, retry with the same key."
        return Failure(503, "harness_fault", message)
    if any(isinstance(one, _DATABASE_AWAY) for one in causes):
        return Failure(503, "harness_fault", "The database failed. Retry with the same key.")
    match error:
        case FdeError(code="case_failed") if not (principal and principal.is_staff):
            # Its message can quote the case.
            return Failure(503, "harness_fault", "The case's own code failed. Tell the auditor.")
        case FdeError():
            return Failure(503, error.code, str(error))
    return BUG
