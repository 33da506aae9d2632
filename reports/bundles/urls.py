from django.urls import path

from . import api

urlpatterns = [
    path("checkpoints/", api.Checkpoints.as_view()),
    path("checkpoints/latest/", api.LatestCheckpoint.as_view()),
    path("proofs/inclusion/<id:stream>/", api.InclusionProof.as_view()),
    path("proofs/consistency/", api.ConsistencyProof.as_view()),
    path("runs/<id:run>/bundle/", api.RunBundle.as_view()),
    path("runs/<id:run>/replay/", api.RunReplay.as_view()),
    path("campaigns/<id:campaign>/bundle/", api.CampaignBundle.as_view()),
]
