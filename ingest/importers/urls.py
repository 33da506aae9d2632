from django.urls import path

from . import api

urlpatterns = [
    path("imports/", api.Imports.as_view()),
    path("imports/<id:import_id>/", api.ImportDetail.as_view()),
    path("imports/<id:import_id>/runs/<id:run>/", api.ImportedRun.as_view()),
    path("runs/<id:run>/regradings/", api.Regradings.as_view()),
]
