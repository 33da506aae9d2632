from django.urls import path

from . import views

urlpatterns = [path("workbench/runs/<id:run>/debrief/", views.debrief, name="debrief")]
