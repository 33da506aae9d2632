"""Issuing, listing and revoking access, as whoever runs this installation."""

from typing import TYPE_CHECKING, Any, get_args

import click

from fdeledger import database, terminal
from fdeledger.accounts import Principal, Role
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.run import RunStarted
from fdeledger.ledger import store
from fdeledger.terminal import emit, json_option

if TYPE_CHECKING:
    from fdeledger.accounts.grants import Granted

role_option = click.option(
    "--role", type=click.Choice(get_args(Role)), default="participant", show_default=True
)


def _operator() -> Principal:
    org = terminal.organisation()
    database.setup_django()
    return Principal(org, "operator", "administrator", terminal.actor())


def _issue(operator: Principal, **wanted: Any) -> "Granted":
    from fdeledger.accounts import grants

    from ..runs import access

    return access.issue(operator, grants.Wanted(**wanted))


@click.group()
def tokens() -> None:
    """Issue, list and revoke API tokens. FDELEDGER_ORG names the organisation."""


@tokens.command()
@click.argument("account")
@role_option
@click.option("--campaign", help="Limit a participant to this campaign.")
@click.option("--run", help="Limit a participant to this run.")
@click.option("--days", type=float, default=30, show_default=True, help="Until it expires.")
@json_option
def issue(account: str, role: Role, campaign: str | None, run: str | None, days: float) -> None:
    """Print a new token, once. A participant's ACCOUNT is its agent's name in the plan."""
    operator = _operator()
    if campaign is not None:
        campaign = store.resolve(operator.org, "campaign", campaign, CampaignRegistered)
    if run is not None:
        run = store.resolve(operator.org, "run", run, RunStarted)
    granted = _issue(operator, account=account, role=role, campaign=campaign, run=run, days=days)
    emit(granted, str(granted.secret))
    terminal.hint(f"It is not shown again. To end it: fdeledger tokens revoke {granted.id}")


@tokens.command()
@click.argument("name")
@role_option
@click.option("--days", type=float, default=7, show_default=True, help="Until it expires.")
@click.option("--port", default=8000, show_default=True, help="Unless FDELEDGER_URL is set.")
@json_option
def invite(name: str, role: Role, days: float, port: int) -> None:
    """Print a one-time link at which a person sets a password, or replaces a lost one."""
    from django.conf import settings

    granted = _issue(_operator(), account=name, role=role, days=days, credential="invitation")
    link = f"{settings.PUBLIC_URL or f'http://127.0.0.1:{port}'}/join/{granted.secret}/"
    emit({**granted.model_dump(mode="json"), "link": link}, link)


@tokens.command("list")
@json_option
def list_tokens() -> None:
    """List tokens, invitations and people."""
    org = _operator().org
    from fdeledger.accounts import grants

    found = grants.listing(org)
    rows = (
        (
            one.id,
            one.credential,
            one.account,
            one.role,
            one.run or one.campaign,
            "ended" if one.revoked else one.expires and f"{one.expires:%Y-%m-%d %H:%M} UTC",
        )
        for one in found
    )
    emit(found, terminal.table(("id", "kind", "account", "role", "limited to", "expires"), rows))


@tokens.command()
@click.argument("grant", metavar="ID")
@json_option
def revoke(grant: str) -> None:
    """End a token, an invitation or a person's access, at once."""
    operator = _operator()
    from fdeledger.accounts import grants

    revoked = grants.revoke(operator, grant)
    emit(revoked, f"Revoked {revoked.id}.")
