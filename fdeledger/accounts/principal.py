"""Who is calling, and the groups of roles that doors admit."""

from typing import NamedTuple, get_args

from ..engagement.events.organisation import Role as Role
from ..errors import Forbidden

Roles = frozenset[Role]

ADMINISTRATORS: Roles = frozenset({"administrator"})
STAFF: Roles = frozenset({"administrator", "auditor"})
PLAYERS: Roles = STAFF | frozenset[Role]({"participant"})
REVIEWERS: Roles = STAFF | frozenset[Role]({"reviewer"})
REPORT_READERS: Roles = STAFF | frozenset[Role]({"reports"})
EVERYONE: Roles = frozenset(get_args(Role))


class Principal(NamedTuple):
    """An account in one organisation. A participant's account is its agent's name in plans."""

    org: str
    account: str
    role: Role
    actor: str  # as events record it
    campaign: str | None = None  # the only campaign that the token is good for
    run: str | None = None  # the only run that the token is good for

    @property
    def is_staff(self) -> bool:
        return self.role in STAFF

    def require_beyond_one_run(self) -> None:
        if self.run:
            raise Forbidden(f"This token is good only for run {self.run}.")

    def require(self, roles: Roles) -> None:
        if self.role not in roles:
            raise Forbidden(
                f"This needs the role {' or '.join(sorted(roles))}, and yours is {self.role}."
            )
