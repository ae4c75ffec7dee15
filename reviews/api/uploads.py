"""The API routes that read, correct and remove one upload."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.api.lookups import actor_of, validated
from reviews.api.permissions import MaintainersWrite
from reviews.domain.errors import UserError
from reviews.queries.uploads import all_uploads
from reviews.services.collect.amend.uploads import correct_soon, preview_removal, remove_soon
from reviews.services.collect.uploads import queue_follow_up
from reviews.upload_serializers import (
    ContextSerializer,
    CorrectionSerializer,
    EffectsSerializer,
    UploadSerializer,
    WaitingSerializer,
)


class UploadDetail(APIView):
    permission_classes = [MaintainersWrite]

    @extend_schema(responses=UploadSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(UploadSerializer(get_object_or_404(all_uploads(), pk=pk)).data)

    @extend_schema(
        description="Correct what was reviewed. A field that is left out stays; null clears it.",
        request=ContextSerializer,
        responses={200: CorrectionSerializer, 202: CorrectionSerializer},
    )
    def patch(self, request: Request, pk: int) -> Response:
        upload = get_object_or_404(all_uploads(), pk=pk)
        if not (changes := validated(ContextSerializer, request.data)):
            raise UserError("Give at least one of commit, branch, pull_request and reviewer.")
        done = correct_soon(upload, changes, actor_of(request))
        queue_follow_up(upload.repo)
        code = status.HTTP_202_ACCEPTED if done.waiting else status.HTTP_200_OK
        return Response(CorrectionSerializer(done).data, code)

    @extend_schema(
        description="Remove the upload, with all that it alone contributed.",
        parameters=[OpenApiParameter("dry_run", bool, description="Only count what would go.")],
        responses={200: EffectsSerializer, 202: WaitingSerializer},
    )
    def delete(self, request: Request, pk: int) -> Response:
        upload = get_object_or_404(all_uploads(), pk=pk)
        if serializers.BooleanField().run_validation(request.query_params.get("dry_run", False)):
            return Response(EffectsSerializer(preview_removal(upload)).data)
        effects = remove_soon(upload, actor_of(request))
        queue_follow_up(upload.repo)
        if effects is None:
            said = f"Upload {pk} is being removed in the background."
            return Response({"detail": said}, status.HTTP_202_ACCEPTED)
        return Response(EffectsSerializer(effects).data)
