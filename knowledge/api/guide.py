"""The API routes for the onboarding guide and its notes."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from knowledge.models import Pin
from knowledge.queries.guide.compose import as_json, as_markdown, guide_for
from knowledge.serializers import PinSerializer
from knowledge.services import pins
from reviews.api.lookups import actor_of, repository_or_404
from reviews.api.permissions import MaintainersWrite
from reviews.web.actions import public_url


class Guide(APIView):
    """Serve the onboarding guide as JSON."""

    @extend_schema(
        parameters=[OpenApiParameter("repo", required=True), OpenApiParameter("path")],
        responses=dict,
    )
    def get(self, request: Request) -> Response:
        """The guide to a repository or folder, in sections and as Markdown."""
        given = request.query_params
        guide = guide_for(repository_or_404(given.get("repo", "")), given.get("path", ""))
        origin = public_url(request, "")
        return Response(as_json(guide) | {"markdown": as_markdown(guide, origin)})


class Pins(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Pin]):
    """Notes that maintainers have added to guides."""

    queryset = Pin.objects.select_related("repo")
    serializer_class = PinSerializer
    permission_classes = [MaintainersWrite]
    lookup_value_converter = "int"

    def perform_create(self, serializer: Any) -> None:
        given = {"folder": ""} | serializer.validated_data
        serializer.instance = pins.add(**given, actor=actor_of(self.request))

    def perform_destroy(self, instance: Pin) -> None:
        pins.remove(instance, actor_of(self.request))
