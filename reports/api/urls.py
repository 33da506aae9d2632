from django.urls import path

from fdeledger.api import converters  # noqa: F401

from ..exports import TABLES, WRITERS
from . import views

urlpatterns = [
    path("campaigns/<id:campaign>/report/", views.CampaignReport.as_view()),
    path("campaigns/<id:campaign>/compare/", views.CampaignComparison.as_view()),
    path("runs/<id:run>/trajectory/", views.RunTrajectory.as_view()),
    *(
        path(f"exports/{table}.{format}", views.flat_export(table, format).as_view())
        for table in TABLES
        for format in WRITERS
    ),
]
