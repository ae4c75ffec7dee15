"""The API routes for prompt drafts. None approves a draft, because only a person may."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.api.lookups import actor_of, repository_or_404, validated
from reviews.api.pagination import whole_list
from reviews.api.permissions import MaintainersWrite
from reviews.domain.findings.taxonomy import Category
from reviews.drafting import asking, trying, weak, writing
from reviews.drafting.report import Report, summary_json
from reviews.queries.metrics import Selection

_NARROWING = "repo", "period"


class PromptDraftWish(serializers.Serializer[Any]):
    """The request to write a prompt draft."""

    category = serializers.ChoiceField(list(map(str, Category)))
    writer = serializers.CharField(
        required=False,
        allow_null=True,
        max_length=64,
        help_text="An enabled reviewer's name, or null for no model. Default: the first enabled.",
    )


class PromptDraftEdit(serializers.Serializer[Any]):
    """A new text for a prompt draft."""

    text = serializers.CharField(allow_blank=True)
    revision = serializers.IntegerField(min_value=0, help_text="The revision that you edited.")


class PromptDraftOrder(serializers.Serializer[Any]):
    """An action to take on a prompt draft."""

    action = serializers.ChoiceField(["retry", "try"])


def _as_json(pk: int) -> dict[str, Any]:
    return Report(get_object_or_404(writing.prompt_drafts(), pk=pk)).as_json()


class WeakCategories(APIView):
    @extend_schema(parameters=[*map(OpenApiParameter, _NARROWING)], responses=dict)
    def get(self, request: Request) -> Response:
        """Each category that has verdicts, and whether it is weak."""
        selection = Selection({name: request.query_params.get(name) for name in _NARROWING})
        return Response(weak.as_json(weak.standings(selection)))


class PromptDrafts(APIView):
    permission_classes = [MaintainersWrite]

    @extend_schema(description="The latest 100.", operation_id="prompt_drafts_list", responses=dict)
    def get(self, request: Request, repo: str) -> Response:
        rows = writing.prompt_drafts().filter(repo=repository_or_404(repo)).defer("examples")
        return whole_list([*map(summary_json, rows[:100])])

    @extend_schema(request=PromptDraftWish, responses={201: dict})
    def post(self, request: Request, repo: str) -> Response:
        """Create a draft.

        A model writes it in the background. With no model it is ready at once.
        """
        source, given = repository_or_404(repo), validated(PromptDraftWish, request.data)
        writer = given["writer"] if "writer" in given else next(iter(asking.writers()), "")
        draft = writing.request_draft(source, given["category"], writer or "", actor_of(request))
        return Response(_as_json(draft.pk), 201)


class PromptDraftDetail(APIView):
    permission_classes = [MaintainersWrite]

    @extend_schema(description="Its text, its examples and its experiment.", responses=dict)
    def get(self, request: Request, pk: int) -> Response:
        return Response(_as_json(pk))

    @extend_schema(request=PromptDraftEdit, responses=dict)
    def patch(self, request: Request, pk: int) -> Response:
        """Change the draft's text. This cancels its experiment and discards the result."""
        draft = get_object_or_404(writing.prompt_drafts(), pk=pk)
        writing.edit(draft, **validated(PromptDraftEdit, request.data), actor=actor_of(request))
        return Response(_as_json(pk))

    @extend_schema(request=PromptDraftOrder, responses=dict)
    def post(self, request: Request, pk: int) -> Response:
        """`retry` calls the model again. `try` plans an experiment, which you then start."""
        draft = get_object_or_404(writing.prompt_drafts(), pk=pk)
        is_retry = validated(PromptDraftOrder, request.data)["action"] == "retry"
        (writing.retry if is_retry else trying.plan_experiment)(draft, actor_of(request))
        return Response(_as_json(pk))
