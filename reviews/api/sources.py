"""The API routes that bring data in: uploading a file, and requesting a sync."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import status
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.api.lookups import actor_of, repository_or_404
from reviews.api.pagination import Pages
from reviews.api.permissions import CanMaintain, CanView
from reviews.domain.access import Role, grant_of
from reviews.domain.errors import UserError
from reviews.domain.findings.uploads import SameFile, UploadContext
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.models import Artifact, Job, Repository
from reviews.queries.uploads import all_uploads
from reviews.scoping import current
from reviews.services import jobs
from reviews.services.collect.uploads import accept_upload
from reviews.upload_serializers import UploadReceiptSerializer, UploadSerializer


class Uploads(APIView):
    permission_classes = [IsAuthenticated]

    def get_permissions(self) -> Sequence[Any]:
        """A CI token may send files here, but not list them."""
        return super().get_permissions() if self.request.method == "POST" else [CanView()]

    @extend_schema(
        description="The repository's uploads, newest first.",
        parameters=[OpenApiParameter("page", int), OpenApiParameter("limit", int)],
        responses=UploadSerializer(many=True),
    )
    def get(self, request: Request, repo: str) -> Response:
        pages = Pages()
        page = pages.paginate_queryset(all_uploads().filter(repo=repository_or_404(repo)), request)
        return pages.get_paginated_response(UploadSerializer(page, many=True).data)

    @extend_schema(
        description="The request body is the file. It is stored before the answer is sent.",
        request={"application/octet-stream": OpenApiTypes.BINARY},
        parameters=[
            OpenApiParameter("name", description="By default, its tool and what it reviewed."),
            OpenApiParameter("commit", description="The SHA that was reviewed."),
            OpenApiParameter("branch"),
            OpenApiParameter("pull_request", int),
            OpenApiParameter("reviewer", description="For findings that name no reviewer."),
            OpenApiParameter(
                "same_file",
                enum=list(map(str, SameFile)),
                description="If these bytes were uploaded before with other details: `correct` "
                "that upload, or `keep` both. `auto` keeps both for another commit or reviewer.",
            ),
        ],
        responses=dict.fromkeys([200, 201, 202], UploadReceiptSerializer),
    )
    def post(self, request: Request, repo: str) -> Response:
        grant = grant_of(request.user)
        # A CI token is told nothing about other repositories, not even whether they exist.
        own = Repository.objects.filter(id=grant.upload_repo_id or 0).values_list("name", flat=True)
        if not grant.allows(Role.MAINTAINER) and repo not in own:
            raise PermissionDenied("This needs the maintainer role, or this repository's CI token.")
        if grant.role:
            current.go_on_as(grant, Role.MAINTAINER)
        target = repository_or_404(repo)
        if request.content_type.startswith("multipart/"):
            raise UserError("Send the file itself as the body, as `curl --data-binary @FILE` does.")
        context = UploadContext.from_values(request.query_params)
        data = request.stream.read(MAX_FILE_BYTES + 1) if request.stream else b""
        name, same_file = map(request.query_params.get, ("name", "same_file"))

        receipt = accept_upload(
            target, data, name or "", context, SameFile.named(same_file), actor_of(request)
        )
        page = reverse("source-file", args=[target.name, receipt.id])
        url = request.build_absolute_uri(settings.PUBLIC_URL + page)
        answer = UploadReceiptSerializer(receipt, context={"url": url}).data
        if receipt.state in (Artifact.State.FAILED, Artifact.State.SKIPPED):
            detail = "; ".join(map(str, receipt.problems))
            return Response({"detail": detail, **answer}, status.HTTP_400_BAD_REQUEST)
        if receipt.state == Artifact.State.PENDING:
            return Response(answer, status.HTTP_202_ACCEPTED)
        is_new = not (receipt.duplicate or receipt.correction)
        return Response(answer, status.HTTP_201_CREATED if is_new else status.HTTP_200_OK)


class Sync(APIView):
    permission_classes = [CanMaintain]

    @extend_schema(description="Queue a sync.", request=None, responses={202: None})
    def post(self, request: Request, repo: str) -> Response:
        jobs.enqueue(repository_or_404(repo), Job.Kind.SYNC)
        return Response(status=status.HTTP_202_ACCEPTED)
