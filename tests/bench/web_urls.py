"""The product's addresses, and an empty view behind the same middleware."""

from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from fdeledger.urls import *  # noqa: F403
from fdeledger.urls import urlpatterns as ours


class Empty(APIView):
    permission_classes = []

    def post(self, request):
        return Response({})


urlpatterns = [path("empty/", Empty.as_view()), *ours]
