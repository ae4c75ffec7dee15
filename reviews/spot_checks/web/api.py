"""The JSON twins of the spot checks' pages."""

from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.api.lookups import actor_of, named_repository, repository_or_404, validated
from reviews.api.pagination import PAGING, Pages
from reviews.api.permissions import CanMaintain, MaintainersWrite
from reviews.domain.findings.taxonomy import Category, ReviewerKind
from reviews.domain.outcomes.periods import Period
from reviews.spot_checks import answering, drawing
from reviews.spot_checks.models import Answer, SpotCheck, SpotPick
from reviews.spot_checks.results import Report, spot_checks
from reviews.spot_checks.web.pages import pick_or_404


class DrawSerializer(serializers.Serializer[Any]):
    reviewer = serializers.CharField(default="", max_length=200)
    category = serializers.ChoiceField(list(map(str, Category)), default="")
    kind = serializers.ChoiceField([*map(str, ReviewerKind), "all"], default="")
    period = serializers.ChoiceField(list(map(str, Period)), default="")
    repo = serializers.CharField(default="", help_text="By default, all that you maintain.")


class AnswerSerializer(serializers.Serializer[Any]):
    answer = serializers.ChoiceField(list(map(str, Answer)))
    reason = serializers.CharField(allow_blank=True, default="")


def _summary(report: Report) -> dict[str, Any]:
    check, accepted, wrong = report.check, report.acceptance, report.false_positives
    names = "id", "reviewer", "category", "kind", "period", "actor", "drawn_at"
    return {name: getattr(check, name) or None for name in names} | {
        "repos": report.repos,
        "findings": report.findings,
        "requests": report.requests,
        "size": len(report.picks),
        "answered": len(report.answered),
        "passed_over": report.passed_over,
        "next_round": report.next_round,
        "acceptance": accepted and asdict(accepted),
        "false_positives": wrong and asdict(wrong),
        "acceptance_at_draw": report.acceptance_at_draw.value,
    }


def _whole(pk: int) -> dict[str, Any]:
    report = Report(get_object_or_404(spot_checks(), pk=pk))
    confusion = [
        {"inferred": inferred, "answer": answer, "count": count}
        for (inferred, answer), count in sorted(report.confusion.items())
    ]
    return _summary(report) | {"confusion": confusion, "sample": list(map(_pick, report.picks))}


def _pick(pick: SpotPick) -> dict[str, Any]:
    """Describe a pick as JSON. The inferred verdict is hidden until the finding is answered."""
    told = {"answer": pick.answer, "actor": pick.actor, "inferred": pick.inferred}
    row = {"number": pick.number, "finding": pick.finding_id}
    return row | (told if pick.answer else dict.fromkeys(told))


class SpotChecks(APIView):
    permission_classes = [MaintainersWrite]

    @extend_schema(
        operation_id="spot_checks_list",
        description="Spot checks with their results, newest first.",
        parameters=[OpenApiParameter("repo"), *PAGING],
        responses=dict,
    )
    def get(self, request: Request) -> Response:
        checks, pages = spot_checks(), Pages()
        if repo := named_repository(request):
            checks = checks.filter(populations__repo=repo)
        page = pages.paginate_queryset(checks, request) or []
        return pages.get_paginated_response([_summary(Report(check)) for check in page])

    @extend_schema(request=DrawSerializer, responses={200: dict, 201: dict})
    def post(self, request: Request) -> Response:
        """Draw 30 findings of a reviewer or a category. 200 gives the same check, unfinished."""
        given = validated(DrawSerializer, request.data)
        name = given.pop("repo")
        repo = repository_or_404(name) if name else named_repository(request)
        among = [repo.pk] if repo else None
        check, is_new = drawing.draw(actor_of(request), **given, among=among)
        return Response(_whole(check.pk), status.HTTP_201_CREATED if is_new else status.HTTP_200_OK)


class SpotCheckDetail(APIView):
    @extend_schema(description="A spot check's results, and its sample.", responses=dict)
    def get(self, request: Request, pk: int) -> Response:
        return Response(_whole(pk))


class Rounds(APIView):
    """Extend a spot check with more findings."""

    permission_classes = [CanMaintain]

    @extend_schema(request=None, responses=dict)
    def post(self, request: Request, pk: int) -> Response:
        """Add 30 findings to the sample. Nothing is added while any are unanswered."""
        drawing.extend(get_object_or_404(SpotCheck, pk=pk), actor_of(request))
        return Response(_whole(pk))


class Answers(APIView):
    """Record a person's answer for one finding of a spot check."""

    permission_classes = [CanMaintain]

    @extend_schema(request=AnswerSerializer, responses=dict)
    def put(self, request: Request, pk: int, number: int) -> Response:
        """Answer one finding of the sample. This overrules any other answer or verdict."""
        pick, given = pick_or_404(pk, number), validated(AnswerSerializer, request.data)
        answering.answer(pick, Answer(given["answer"]), actor_of(request), given["reason"])
        return Response(_whole(pk))

    @extend_schema(responses={200: dict})
    def delete(self, request: Request, pk: int, number: int) -> Response:
        """Take the answer back, with the verdict that it made."""
        answering.take_back(pick_or_404(pk, number), actor_of(request))
        return Response(_whole(pk))


urlpatterns = [
    path("spot-checks", SpotChecks.as_view()),
    path("spot-checks/<int:pk>", SpotCheckDetail.as_view()),
    path("spot-checks/<int:pk>/rounds", Rounds.as_view()),
    path("spot-checks/<int:pk>/answers/<int:number>", Answers.as_view()),
]
