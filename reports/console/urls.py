from django.urls import URLPattern, URLResolver, include, path

from fdeledger.api import converters  # noqa: F401

from ..study import MANUAL
from . import access, campaigns, evidence, results, reviews, runs

_results = [
    path("", results.leaderboard),
    path("sectors/", results.sectors),
    path("levels/", results.levels),
    path("why/", results.why),
    path("compare/", results.compare),
    path("details/", results.details),
    path("runs/", results.runs),
]
_pages: list[URLPattern | URLResolver] = [
    path("", campaigns.index),
    path("manual/", include(_results), {"campaign": MANUAL}),
    path("campaigns/new/", campaigns.choose),
    path("campaigns/new/plan/", campaigns.create),
    path("campaigns/<id:campaign>/", include(_results)),
    path("campaigns/<id:campaign>/manage/", campaigns.manage),
    path("campaigns/<id:campaign>/close/", campaigns.close),
    path("runs/<id:run>/", runs.timeline_page),
    path("runs/<id:run>/events/<int:seq>/", runs.event_page),
    path("runs/<id:run>/reexecute/", evidence.reexecute),
    path("bundles/<id:stream>/", evidence.bundle),
    path("verify/", evidence.verify),
    path("access/", access.members),
    path("access/<slug:token>/revoke/", access.revoke),
    path("reviews/", reviews.queue),
    path("reviews/<slug:ticket>/", reviews.note),
]
urlpatterns = [path("console/", include(_pages))]
