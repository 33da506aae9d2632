"""Tokens, invitations and people."""

from fdeledger.accounts import EVERYONE, STAFF, Role, grants
from fdeledger.api.base import ApiView, operation
from fdeledger.api.paging import Page, Paging, paginate
from fdeledger.engagement.base import Frozen

from ..runs import access


class Identity(Frozen):
    org: str
    account: str
    role: Role
    campaign: str | None
    run: str | None


class Me(ApiView):
    @operation(EVERYONE, run_tokens=True)
    def get(self) -> Identity:
        """Whose token this is, and what it is limited to."""
        return Identity.model_validate(self.principal._asdict(), extra="ignore")


class Tokens(ApiView):
    @operation(STAFF)
    def get(self, query: Paging) -> Page[grants.Granted]:
        """The organisation's tokens, invitations and people, without their secrets."""
        found = sorted(grants.listing(self.principal.org), key=lambda grant: grant.id)
        return paginate(found, query, lambda grant: grant.id)

    @operation(STAFF, status=201)
    def post(self, body: grants.Wanted) -> grants.Granted:
        """Issue a token, or an invitation to `/join/SECRET/`. Auditors issue participants' only."""
        return access.issue(self.principal, body, self.key)


class Token(ApiView):
    @operation(STAFF)
    def delete(self, token: str) -> grants.Granted:
        """Revoke a token, an invitation or a person's access, at once."""
        return grants.revoke(self.principal, token)
