"""Every address. The apps' own are named by string, so that nothing here imports upwards."""

from django.contrib.auth.views import LogoutView
from django.urls import include, path

from . import monitoring
from .accounts import views as accounts
from .api import converters, schema  # noqa: F401

handler400 = "fdeledger.middleware.bad_request"
handler404 = "fdeledger.middleware.not_found"
handler500 = "fdeledger.middleware.server_error"

urlpatterns = [
    path("api/v1/", include("ingest.api.urls")),
    path("api/v1/", include("ingest.importers.urls")),
    path("api/v1/", include("reports.bundles.urls")),
    path("api/v1/", include("reports.api.urls")),
    path("api/v1/schema/", schema.schema, name="api-schema"),
    path("api/v1/docs/", schema.docs, name="api-docs"),
    path("", include("ingest.mcp.urls")),
    path("healthz", monitoring.health),
    path("readyz", monitoring.readiness),
    path("metrics", monitoring.metrics),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("join/<slug:secret>/", accounts.join, name="join"),
    path("", include("ingest.workbench.urls")),
    path("", include("reports.console.urls")),
    path("", include("reports.debrief.urls")),
]
