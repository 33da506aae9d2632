"""Registering and steering campaigns, and claiming their runs."""

from django.conf import settings
from pydantic import AwareDatetime, Field, PositiveFloat

from fdeledger.accounts import PLAYERS, REPORT_READERS, STAFF
from fdeledger.api.base import ApiView, operation
from fdeledger.api.paging import Page, Paging
from fdeledger.documents import decode
from fdeledger.engagement.base import Frozen
from fdeledger.engagement.plan import Plan
from fdeledger.errors import Forbidden
from sandboxes import gateway

from ..campaigns import planning, service
from ..campaigns.status import Status
from ..runs import access, offers


class Reason(Frozen):
    reason: str = Field(min_length=1, max_length=service.MAX_REASON_CHARACTERS)


class Amendment(Reason):
    deadline: AwareDatetime | None = None
    campaign_usd: PositiveFloat | None = None


class Exclusion(Reason):
    runs: list[str] = Field(min_length=1, max_length=planning.MAX_RUNS)


def read_sent_plan(org: str, data: bytes) -> Plan:
    """A plan from over the network, whose author need not be trusted with this machine."""
    plan = planning.read_plan(org, "plan.toml", decode("plan.toml", data))
    if any(agent.kind == "command" for agent in plan.agents):
        raise Forbidden(
            "A command agent runs a program from the server's disk. Register its plan there, "
            "with `fdeledger campaign run`."
        )
    named = [plan.router_endpoint, plan.system_endpoint, *(one.endpoint for one in plan.agents)]
    operators_own = gateway.configured("router"), gateway.configured("system")
    for endpoint in filter(None, named):
        chosen = (endpoint.api_base or endpoint.key_variable) and endpoint not in operators_own
        if chosen and endpoint.api_base not in settings.MODEL_ADDRESSES:
            raise Forbidden(
                f"{endpoint.model} says where the server sends its keys. Its api_base must be one "
                "that the operator has listed in FDELEDGER_MODEL_ADDRESSES."
            )
    return plan


class Campaigns(ApiView):
    @operation(PLAYERS | REPORT_READERS)
    def get(self, query: Paging) -> Page[offers.CampaignOffer]:
        """The organisation's campaigns. A participant gets those that it takes part in."""
        return offers.list_campaigns(self.principal, query)

    @operation(STAFF, status=201, consumes="text/plain")
    def post(self, body: bytes) -> offers.CampaignOffer:
        """Register a plan, sent as the text of its TOML file. Workers start on it at once."""
        org = self.principal.org
        plan = read_sent_plan(org, body)
        campaign = service.register(access.caller(self.principal), plan, self.key)
        return offers.campaign_offer(service.load(org, campaign))


class DryRun(ApiView):
    @operation(STAFF, consumes="text/plain")
    def post(self, body: bytes) -> planning.DryRun:
        """A plan's runs and the most that they can cost. Nothing is registered."""
        plan = read_sent_plan(self.principal.org, body)
        return planning.dry_run(plan, list(service.cases_of(self.principal.org, plan)))


class Campaign(ApiView):
    @operation(STAFF)
    def get(self, campaign: str) -> Status:
        """Where every planned run stands."""
        return service.status(self.principal.org, campaign)


class Claim(ApiView):
    @operation(PLAYERS)
    def post(self, campaign: str) -> offers.Claimed:
        """Get your open run, or else start the next, with its brief. Its deadline starts now."""
        return offers.claim(self.principal, campaign, self.key)


class Close(ApiView):
    @operation(STAFF)
    def post(self, campaign: str, body: Reason) -> None:
        """Runs that never started become no-shows. Those under way are graded as they stand."""
        service.close(access.caller(self.principal), campaign, body.reason, self.key)


class Amend(ApiView):
    @operation(STAFF)
    def post(self, campaign: str, body: Amendment) -> None:
        """Give an open campaign a new deadline or budget."""
        service.amend(access.caller(self.principal), campaign, **dict(body), key=self.key)


class Exclude(ApiView):
    @operation(STAFF)
    def post(self, campaign: str, body: Exclusion) -> None:
        """Set runs aside. The headline still counts them."""
        service.exclude(access.caller(self.principal), campaign, **dict(body), key=self.key)
