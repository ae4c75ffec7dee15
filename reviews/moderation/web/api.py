"""Moderation's API routes, which give the same data and actions as its pages."""

from django.db import transaction
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import status
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.api.lookups import actor_of, repository_or_404, validated
from reviews.api.pagination import PAGING, Pages, page_of
from reviews.api.permissions import CanMaintain, MaintainersWrite
from reviews.models import Repository
from reviews.moderation import switching, undoing
from reviews.moderation.models import Act
from reviews.moderation.web.reading import ActFilter, Standing, acts_of
from reviews.moderation.web.serializers import (
    ActSerializer,
    ModerationSerializer,
    ModerationSettingsSerializer,
)


class ModerationDetail(APIView):
    permission_classes = [MaintainersWrite]

    @extend_schema(responses=ModerationSerializer)
    def get(self, request: Request, repo: str) -> Response:
        """Each reviewer's mode, anything that prevents folding, and what each rule has folded."""
        return Response(ModerationSerializer(Standing.of(repository_or_404(repo))).data)

    @extend_schema(request=ModerationSettingsSerializer, responses=ModerationSerializer)
    def patch(self, request: Request, repo: str) -> Response:
        """Switch reviewers, or set the visible share. If one part is refused, nothing changes."""
        source, actor = repository_or_404(repo), actor_of(request)
        given = validated(ModerationSettingsSerializer, request.data)
        with transaction.atomic():
            if "visible_percent" in given:
                switching.set_visible_percent(source, given["visible_percent"], actor)
            for reviewer, mode in given.get("reviewers", {}).items():
                switching.switch(source, reviewer, mode, actor, given["earlier"])
        return self.get(request, repo)


class Acts(APIView):
    """List the comments that moderation has dealt with."""

    @extend_schema(
        parameters=[*map(OpenApiParameter, ActFilter.base_filters), *PAGING],
        responses=page_of("ActPage", ActSerializer),
    )
    def get(self, request: Request, repo: str) -> Response:
        """What became of each comment that the live policy holds back, the newest first."""
        chosen, pages = ActFilter(request.query_params, acts_of(repository_or_404(repo))), Pages()
        if not chosen.is_valid():
            raise ValidationError(chosen.errors)
        acts: list[Act] = pages.paginate_queryset(chosen.qs, request) or []
        return pages.get_paginated_response(ActSerializer(acts, many=True).data)


class UndoAct(APIView):
    permission_classes = [CanMaintain]

    @extend_schema(request=None, responses={200: ActSerializer, 202: ActSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Queue the unfolding of one comment. The status is 200 if there was nothing to undo."""
        act = get_object_or_404(Act, pk=pk)
        is_queued = undoing.undo_act(act, actor_of(request))
        return Response(ActSerializer(act).data, status.HTTP_202_ACCEPTED if is_queued else 200)


def _having_rule(name: str, rule: str) -> Repository:
    if not (repo := repository_or_404(name)).acts.filter(rule_id=rule).exists():
        raise NotFound("No rule with this id has held back a comment here.")
    return repo


class UndoRule(APIView):
    permission_classes = [CanMaintain]

    @extend_schema(request=None, responses={202: dict})
    def post(self, request: Request, repo: str, rule: str) -> Response:
        """Queue the unfolding of a rule's comments, and stop the rule until it is resumed."""
        count = undoing.undo_rule(_having_rule(repo, rule), rule, actor_of(request))
        return Response({"unfolding": count}, status.HTTP_202_ACCEPTED)


class ResumeRule(APIView):
    permission_classes = [CanMaintain]

    @extend_schema(request=None, responses=dict)
    def post(self, request: Request, repo: str, rule: str) -> Response:
        """Let an undone rule fold new comments again."""
        is_resumed = undoing.resume_rule(_having_rule(repo, rule), rule, actor_of(request))
        return Response({"resumed": is_resumed})


urlpatterns = [
    path("repos/<path:repo>/moderation", ModerationDetail.as_view()),
    path("repos/<path:repo>/moderation/acts", Acts.as_view()),
    path("moderation/acts/<int:pk>/undo", UndoAct.as_view()),
    path("repos/<path:repo>/moderation/rules/<slug:rule>/undo", UndoRule.as_view()),
    path("repos/<path:repo>/moderation/rules/<slug:rule>/resume", ResumeRule.as_view()),
]
