"""The API routes for rates, evidence and manual verdicts."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from reviews.api.lookups import actor_of, finding_or_404, repository_or_404, validated
from reviews.api.pagination import Pages, whole_list
from reviews.api.permissions import CanMaintain
from reviews.domain.findings.taxonomy import Category
from reviews.domain.limits import MAX_NUMBER
from reviews.domain.outcomes.verdicts import Outcome
from reviews.judge.readings import how_it_was_read
from reviews.models import Evidence
from reviews.queries.metrics import DIMENSIONS, Selection, rate_rows
from reviews.serializers import FindingSerializer, NullWhenUndated
from reviews.services.verdicts import manual


class EvidenceSerializer(serializers.ModelSerializer[Evidence]):
    event_at = NullWhenUndated()
    how_it_was_read = serializers.SerializerMethodField()

    class Meta:
        model = Evidence
        exclude = ["id", "finding"]

    def get_how_it_was_read(self, evidence: Evidence) -> str | None:
        return how_it_was_read(evidence) or None


class VerdictSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField(list(map(str, Outcome)), required=False)
    reason = serializers.CharField(allow_blank=True, default="")
    category = serializers.ChoiceField(list(map(str, Category)), required=False)

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        if not attrs.keys() & {"outcome", "category"}:
            raise serializers.ValidationError("Give an outcome or a category.")
        return attrs


class PagingSerializer(serializers.Serializer[Any]):
    limit = serializers.IntegerField(
        min_value=1, required=False, help_text="Rows on a page. Without it, all rows are given."
    )
    page = serializers.IntegerField(min_value=1, max_value=MAX_NUMBER, default=1)


class Metrics(APIView):
    @extend_schema(
        description="Rate rows. Takes the filters of /findings; `kind` is `ai` unless given.",
        parameters=[
            OpenApiParameter("by", enum=list(DIMENSIONS), default="category"),
            *map(OpenApiParameter, ["repo", "kind", "basis", "placement", "period"]),
            PagingSerializer,
        ],
        responses=dict,
    )
    def get(self, request: Request) -> Response:
        given = request.query_params
        if given.get("repo"):
            repository_or_404(given["repo"])
        selection, by = Selection(given), given.get("by") or "category"
        paging = validated(PagingSerializer, given)
        if "limit" not in paging:
            return whole_list(rate_rows(selection, by))
        page, limit = paging["page"], min(paging["limit"], Pages.max_page_size)
        found = selection.some_tallies(by, (page - 1) * limit, limit)
        following = replace_query_param(request.build_absolute_uri(), "page", page + 1)
        return Response(
            {
                "count": found.groups,
                "next": following if page * limit < found.groups else None,
                "results": rate_rows(selection, by, found.tallies),
            }
        )


class EvidenceList(APIView):
    @extend_schema(description="All of a finding's evidence, oldest first.", responses=dict)
    def get(self, request: Request, id: str) -> Response:
        return whole_list(EvidenceSerializer(finding_or_404(id).evidence.all(), many=True).data)


class Verdict(APIView):
    permission_classes = [CanMaintain]

    @extend_schema(request=VerdictSerializer, responses=FindingSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Set the outcome, the category, or both."""
        findings, actor = [finding_or_404(id)], actor_of(request)
        given = validated(VerdictSerializer, request.data)
        if "outcome" in given:
            manual.set_verdict(findings, Outcome(given["outcome"]), actor, given["reason"])
        if "category" in given:
            manual.set_category(findings, Category(given["category"]), actor)
        return Response(FindingSerializer(finding_or_404(id)).data)

    @extend_schema(responses={200: FindingSerializer})
    def delete(self, request: Request, id: str) -> Response:
        """Retract the finding's manual verdicts."""
        manual.undo([finding_or_404(id)], actor_of(request))
        return Response(FindingSerializer(finding_or_404(id)).data)
