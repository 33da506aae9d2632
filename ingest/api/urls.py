from django.urls import path

from ..runs import actions
from . import campaigns, cases, events, runs, tokens

urlpatterns = [
    *(path(f"runs/<id:run>/{at}", runs.endpoint("post", do)) for at, do in actions.WRITES.items()),
    *(path(f"runs/<id:run>/{at}", runs.endpoint("get", do)) for at, do in actions.READS.items()),
    path("runs/", runs.Runs.as_view()),
    path("runs/<id:run>/files/<path:path>", runs.File.as_view()),
    path("runs/<id:run>/score/", events.Score.as_view()),
    path("streams/<id:stream>/events/", events.Events.as_view()),
    path("streams/<id:stream>/live/", events.LiveEvents.as_view()),
    path("streams/<id:stream>/blobs/<slug:digest>/", events.Blob.as_view()),
    path("organisation/events/", events.OrganisationEvents.as_view()),
    path("cases/", cases.Cases.as_view()),
    path("campaigns/", campaigns.Campaigns.as_view()),
    path("campaigns/dry-run/", campaigns.DryRun.as_view()),
    path("campaigns/<id:campaign>/", campaigns.Campaign.as_view()),
    path("campaigns/<id:campaign>/claim/", campaigns.Claim.as_view()),
    path("campaigns/<id:campaign>/close/", campaigns.Close.as_view()),
    path("campaigns/<id:campaign>/amendments/", campaigns.Amend.as_view()),
    path("campaigns/<id:campaign>/exclusions/", campaigns.Exclude.as_view()),
    path("me/", tokens.Me.as_view()),
    path("tokens/", tokens.Tokens.as_view()),
    path("tokens/<slug:token>/", tokens.Token.as_view()),
]
