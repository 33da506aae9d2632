"""Issuing, checking and revoking tokens and invitations. Each change is an event."""

import re
import secrets
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

import psycopg
from django.db.models import QuerySet
from pydantic import Field, StringConstraints

from ..database import connection, prepared
from ..engagement.base import Frozen, Name, digest
from ..engagement.events.organisation import AccessGranted, AccessRevoked, Credential
from ..engagement.record import Key
from ..errors import Conflict, Forbidden, Invalid, NotFound
from .models import Grant, User
from .organisation import changing, record
from .principal import Principal, Role

MAX_DAYS = 366
StreamId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")]

_PRINCIPAL = """
SELECT id, org, account, role, campaign, run FROM accounts_grant
WHERE digest = $1 AND credential = 'token' AND NOT revoked AND expires > now()
"""


class Wanted(Frozen):
    """A token for a program, or an invitation for a person to choose a password."""

    account: Name = Field(description="For a participant, the agent's name in the plan.")
    role: Role = "participant"
    credential: Literal["token", "invitation"] = "token"
    campaign: StreamId | None = Field(None, description="Limits a participant to one campaign.")
    run: StreamId | None = Field(None, description="Limits a participant to one run.")
    days: float = Field(30, gt=0, le=MAX_DAYS)


class Granted(Frozen):
    id: str
    credential: Credential
    account: str | None
    role: Role
    campaign: str | None
    run: str | None
    expires: datetime | None
    revoked: bool
    secret: str | None = Field(None, description="Shown once, and never to a retry.")


def _shown(grant: Grant, secret: str | None = None) -> Granted:
    fields = {name: getattr(grant, name, secret) for name in Granted.model_fields}
    return Granted.model_validate(fields)


def _hash(secret: str) -> str:
    return digest(secret.encode(errors="replace"))


def _grant(org: str, actor: str, key: Key | None = None, **terms: object) -> Granted:
    if not re.fullmatch(r"[\w.-]{1,100}", org):
        raise Invalid(f"{org!r} cannot name an organisation: use letters, digits, '.', '_', '-'.")
    event = AccessGranted.model_validate({"grant": secrets.token_hex(8), **terms})
    secret = None if event.credential == "password" else f"fde_{secrets.token_urlsafe(32)}"
    with changing(org):
        recorded = record(org, event, actor, key=key).event
        assert isinstance(recorded, AccessGranted)
        if recorded.grant != event.grant:
            return _shown(Grant.objects.get(id=recorded.grant))
        grant = Grant.objects.create(
            id=event.grant,
            org=org,
            digest=secret and _hash(secret),
            **event.model_dump(exclude={"type", "grant"}),
        )
    return _shown(grant, secret)


def _require_authority(by: Principal, role: str) -> None:
    if by.role != "administrator" and (by.role, role) != ("auditor", "participant"):
        raise Forbidden("An auditor manages participants' access. The rest needs an administrator.")


def issue(by: Principal, wanted: Wanted, key: str | None = None) -> Granted:
    _require_authority(by, wanted.role)
    limited = wanted.campaign or wanted.run
    if limited and (wanted.role, wanted.credential) != ("participant", "token"):
        raise Invalid("Only a participant's token can be limited to a campaign or a run.")
    typed = User.normalize_username(wanted.account.strip())
    if wanted.credential == "invitation" and typed != wanted.account:
        raise Invalid(f"Signing in would read that name as {typed!r}. Invite that one.")
    request = Key(_hash(f"{by.actor}\n{key}"), _hash(wanted.model_dump_json())) if key else None
    expires = datetime.now(UTC) + timedelta(days=wanted.days)
    return _grant(by.org, by.actor, request, expires=expires, **wanted.model_dump(exclude={"days"}))


def listing(org: str) -> list[Granted]:
    return [_shown(grant) for grant in Grant.objects.filter(org=org).order_by("created", "id")]


def _revoke(grant: Grant, actor: str) -> None:
    if not grant.revoked:
        record(grant.org, AccessRevoked(grant=grant.id), actor)
        grant.revoked = True
        grant.save()


def revoke(by: Principal, grant_id: str) -> Granted:
    """End a token, an invitation or a person's access, at once."""
    with changing(by.org):
        grants = Grant.objects.filter(org=by.org)
        grant = grants.filter(id=grant_id).first() if grant_id.isalnum() else None
        if grant is None:
            raise NotFound(f"There is no token, invitation or person with id {grant_id[:40]!r}.")
        _require_authority(by, grant.role)
        _revoke(grant, by.actor)
    return _shown(grant)


def bearer(secret: str) -> Principal | None:
    """Whose live token this is."""
    try:
        found = prepared(connection(), _PRINCIPAL, [_hash(secret)])
    except psycopg.OperationalError:
        # A request's first query is the one that finds out that the database has restarted.
        found = prepared(connection(), _PRINCIPAL, [_hash(secret)])
    for token, org, account, role, campaign, run in found:
        return Principal(org, account, role, f"token:{token}:{account}", campaign, run)
    return None


def member(user: User) -> Principal:
    return Principal(user.grant.org, user.name, _shown(user.grant).role, f"user:{user.name}")


def _open_invitations() -> QuerySet[Grant]:
    now = datetime.now(UTC)
    return Grant.objects.filter(credential="invitation", revoked=False, expires__gt=now)


def invite_first_administrator(org: str, actor: str) -> Granted | None:
    """An invitation, if nobody can sign in as administrator. It replaces any earlier one."""
    with changing(org):
        people = Grant.objects.filter(org=org, credential="password", revoked=False)
        if people.filter(role="administrator").exists():
            return None
        for earlier in _open_invitations().filter(org=org, account=None):
            _revoke(earlier, actor)
        expires = datetime.now(UTC) + timedelta(days=1)
        return _grant(
            org, actor, credential="invitation", account=None, role="administrator", expires=expires
        )


def invitation(secret: str) -> Grant:
    found = _open_invitations().filter(digest=_hash(secret)).first()
    if found is None:
        raise NotFound("This link has been used or has expired. Ask an administrator for another.")
    return found


def accept(secret: str, name: str, password: str) -> User:
    """Use up an invitation. For a member of its organisation, it replaces password and role."""
    with changing(invitation(secret).org):
        invited = invitation(secret)  # again, now that nobody else can be using it
        name = invited.account or name
        actor = f"user:{name}"
        user = User.objects.filter(name=name).first() or User(name=name)
        if user.pk:
            # An auditor can invite participants, and must not displace anyone else that way.
            displaces = invited.role == "participant" != user.grant.role and user.is_active
            if user.grant.org != invited.org or displaces:
                raise Conflict(f"The name {name!r} is taken. Ask for a link under another name.")
            _revoke(user.grant, actor)
        _revoke(invited, actor)
        granted = _grant(invited.org, actor, credential="password", account=name, role=invited.role)
        user.grant = Grant.objects.get(id=granted.id)
        user.set_password(password)
        user.save()
    return user
