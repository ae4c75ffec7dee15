"""The API routes that list, record and change decisions."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from knowledge.models import Decision
from knowledge.queries.decisions import all_decisions, decisions_for, drafted, suggested_decisions
from knowledge.queries.guide.compose import folder_of
from knowledge.serializers import DecisionSerializer
from knowledge.services import decisions
from reviews.api.lookups import actor_of, named_repository
from reviews.api.pagination import whole_list
from reviews.api.permissions import MaintainersWrite
from reviews.domain.errors import UserError


class Decisions(viewsets.ModelViewSet[Decision]):
    """Decisions tell reviewers to look for a problem, or not to raise it again.

    The parameters `repo` and `path` filter the list.
    """

    serializer_class = DecisionSerializer
    permission_classes = [MaintainersWrite]
    lookup_value_converter = "int"
    queryset = Decision.objects.none()

    def get_queryset(self) -> QuerySet[Decision]:
        repo = named_repository(self.request)
        rows = all_decisions(repo.name if repo else "").prefetch_related("sources")
        if repo and (path := self.request.query_params.get("path")):
            return rows.filter(pk__in=[d.pk for d in decisions_for(repo, folder_of(path))])
        return rows

    def perform_create(self, serializer: Any) -> None:
        given = dict(serializer.validated_data)
        sources, old = given.pop("sources", []), given.pop("replaces", None)
        decision = serializer.instance or Decision(repo=given["repo"])
        if given.get("repo", decision.repo) != decision.repo:
            raise UserError("A decision cannot be moved to another repository.")
        for name, value in given.items():
            setattr(decision, name, value)
        replaced = get_object_or_404(Decision, pk=old) if old else None
        serializer.instance = decisions.save(decision, actor_of(self.request), sources, replaced)
        serializer.instance.warnings = decisions.policy_warnings(serializer.instance)

    perform_update = perform_create

    def perform_destroy(self, instance: Decision) -> None:
        decisions.remove(instance, actor_of(self.request))

    @extend_schema(parameters=[OpenApiParameter("repo")], responses=dict)
    @action(detail=False)
    def suggestions(self, request: Request) -> Response:
        """List findings that the team keeps rejecting.

        POST an item to `/decisions` to record it.
        """
        repo = named_repository(request)
        return whole_list(
            [
                drafted(found.findings)
                | {"repo": found.repos[0], "sources": [f.id for f in found.findings]}
                for found in suggested_decisions(repo.name if repo else "")
            ]
        )

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def policy(self, request: Request, pk: int) -> Response:
        """Add the decision to the draft of its repository's policy."""
        decisions.send_to_policy(self.get_object(), actor_of(request))
        return Response(status=204)
