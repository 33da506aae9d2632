"""`/mcp`, which admits whom the participant's REST admits."""

from django.http import HttpResponse
from django.urls import path

from fdeledger.accounts import PLAYERS
from fdeledger.api.base import JSON, ApiView, operation


class Mcp(ApiView):
    schema = None  # it describes itself

    @operation(PLAYERS, run_tokens=True, consumes=JSON)
    def post(self, body: bytes) -> HttpResponse:
        from .server import answer  # the SDK is slow to import

        return answer(self.principal, dict(self.request.headers), body)


urlpatterns = [path("mcp", Mcp.as_view()), path("mcp/", Mcp.as_view())]
