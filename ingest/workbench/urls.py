from django.urls import path

from . import lobby, views

urlpatterns = [
    path("", lobby.home),
    path("workbench/", lobby.catalogue, name="workbench"),
    path("workbench/practice/", lobby.practise, name="workbench-practise"),
    path("workbench/campaigns/<id:campaign>/claim/", lobby.claim, name="workbench-claim"),
    path("workbench/runs/<id:run>/", views.bench, name="workbench-run"),
    path("workbench/runs/<id:run>/file/", views.file, name="workbench-file"),
    path("workbench/runs/<id:run>/original/", views.original, name="workbench-original"),
    path("workbench/runs/<id:run>/output/<int:seq>/", views.output, name="workbench-output"),
]
