"""What is done in an organisation outside its runs and campaigns: grants and exports."""

from typing import Literal

from pydantic import AwareDatetime

from ..base import Digest, Event, Name

Role = Literal["administrator", "auditor", "reviewer", "participant", "reports"]
Credential = Literal["token", "invitation", "password"]


class OrganisationCreated(Event):
    milestone = True

    type: Literal["organisation.created.v1"] = "organisation.created.v1"


class AccessGranted(Event):
    """A token or an invitation was issued, or an invitation accepted. No secret is recorded."""

    milestone = True

    type: Literal["access.granted.v1"] = "access.granted.v1"
    grant: str
    credential: Credential
    account: Name | None  # None while the invitation leaves the name open
    role: Role
    campaign: str | None = None
    run: str | None = None
    expires: AwareDatetime | None = None


class AccessRevoked(Event):
    milestone = True

    type: Literal["access.revoked.v1"] = "access.revoked.v1"
    grant: str


class Exported(Event):
    """Evidence left the service."""

    milestone = True

    type: Literal["exported.v1"] = "exported.v1"
    stream: str  # the run, campaign or import
    form: str  # such as `bundle:full` or `report:xlsx`
    sha256: Digest | None = None  # of the file; it names no blob
