"""Tokens and in-process clients, for any test of the web service."""

from django.test import Client

from fdeledger.accounts import Principal, grants

API = "/api/v1/"


def grant(role, org="default", account=None, **terms):
    operator = Principal(org, "operator", "administrator", "test")
    return grants.issue(operator, grants.Wanted(account=account or role, role=role, **terms))


class JsonClient(Client):
    def post(self, path, data=None, content_type="application/json", **options):
        return super().post(path, data or {}, content_type, **options)


def client(role, org="default", account=None, **terms):
    """A client with a new token. It posts JSON unless told another content type."""
    secret = grant(role, org, account, **terms).secret
    return JsonClient(headers={"Authorization": f"Bearer {secret}"}, SERVER_NAME="localhost")


def browser(role, org="default", account=None):
    """A client that is signed in as a new person."""
    name = account or f"{role} of {org}"
    invited = grant(role, org, name, credential="invitation")
    signed_in = Client(SERVER_NAME="localhost")
    signed_in.force_login(grants.accept(invited.secret, name, "a long enough password"))
    return signed_in


def ok(response):
    assert response.status_code < 300, response.content
    return response.json() if response.content else None
