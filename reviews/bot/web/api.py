"""The bot's API routes, which give the same data as its pages."""

from django.db import transaction
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.api.lookups import actor_of, repository_or_404, validated
from reviews.api.pagination import PAGING, Pages, page_of
from reviews.api.permissions import CanMaintain, MaintainersWrite
from reviews.bot.budget import spent_today
from reviews.bot.models import BotRequest, BotRun
from reviews.bot.queueing import ask_for_review
from reviews.bot.switching import bot_of, switch
from reviews.bot.web import reading
from reviews.bot.web.reviewers import defined_for
from reviews.bot.web.serializers import (
    BotRequestSerializer,
    BotRunSerializer,
    BotSerializer,
    BotSettingsSerializer,
    WholeBotRequestSerializer,
)
from reviews.models import Repository
from reviews.services.locks import lock_rows


def _request_or_404(repo: Repository, number: int) -> BotRequest:
    if not (found := reading.numbered(repo, number).first()):
        raise NotFound(f"The bot has not seen pull request {number} of {repo.name}.")
    return found


class BotDetail(APIView):
    permission_classes = [MaintainersWrite]

    @extend_schema(responses=BotSerializer)
    def get(self, request: Request, repo: str) -> Response:
        """The bot's state and settings, the tokens used today, its queue and its reviewers."""
        source = repository_or_404(repo)
        defined = defined_for(source)
        shown = {
            "bot": bot_of(source),
            "has_forge": reading.has_forge(source),
            "tokens_today": spent_today(source),
            "queue": reading.queue_of(source),
            "reviewers": None if defined.error else defined.reviewers,
        }
        return Response(BotSerializer(shown).data)

    @extend_schema(request=BotSettingsSerializer, responses=BotSerializer)
    def patch(self, request: Request, repo: str) -> Response:
        """Switch the bot, or change its settings. Fields that are left out keep their values."""
        source, given = repository_or_404(repo), validated(BotSettingsSerializer, request.data)
        if "state" in given:
            switch(source, given.pop("state"), actor_of(request), **given)
        elif given:
            with transaction.atomic():
                lock_rows(source)
                switch(source, bot_of(source).state, actor_of(request), **given)
        return self.get(request, repo)


class BotRuns(APIView):
    @extend_schema(parameters=PAGING, responses=page_of("BotRunPage", BotRunSerializer))
    def get(self, request: Request, repo: str) -> Response:
        """The bot's reviews in this repository, newest first."""
        source, pages = repository_or_404(repo), Pages()
        runs: list[BotRun] = pages.paginate_queryset(reading.runs_of(source), request) or []
        listed = reading.listed_runs(source, runs)
        return pages.get_paginated_response(BotRunSerializer(listed, many=True).data)


class BotRequests(APIView):
    @extend_schema(
        operation_id="bot_requests_list",
        parameters=PAGING,
        responses=page_of("BotRequestPage", BotRequestSerializer),
    )
    def get(self, request: Request, repo: str) -> Response:
        """The pull requests that the bot has seen: the open ones first, then by highest number."""
        source, pages = repository_or_404(repo), Pages()
        ordered = reading.requests_of(source).order_by("-is_open", "-number")
        rows: list[BotRequest] = pages.paginate_queryset(ordered, request) or []
        standings = reading.standings_of(source, rows, reading.queue_of(source))
        return pages.get_paginated_response(BotRequestSerializer(standings, many=True).data)


class BotRequestDetail(APIView):
    @extend_schema(responses=WholeBotRequestSerializer)
    def get(self, request: Request, repo: str, number: int) -> Response:
        """One pull request, with all its runs and findings."""
        source = repository_or_404(repo)
        pull = _request_or_404(source, number)
        [standing] = reading.standings_of(source, [pull], reading.queue_of(source))
        whole = vars(standing) | {
            "is_queued": standing.is_queued,
            "runs": reading.listed_runs(source, reading.runs_of(source).filter(request=pull)),
            "findings": reading.listed_findings(source, reading.findings_of(pull)),
        }
        return Response(WholeBotRequestSerializer(whole).data)


class BotReview(APIView):
    permission_classes = [CanMaintain]

    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, repo: str, number: int) -> Response:
        """Queue a review of the pull request."""
        ask_for_review(_request_or_404(repository_or_404(repo), number), actor_of(request))
        return Response(status=status.HTTP_202_ACCEPTED)


urlpatterns = [
    path("repos/<path:repo>/bot", BotDetail.as_view()),
    path("repos/<path:repo>/bot/runs", BotRuns.as_view()),
    path("repos/<path:repo>/bot/requests", BotRequests.as_view()),
    path("repos/<path:repo>/bot/requests/<int:number>", BotRequestDetail.as_view()),
    path("repos/<path:repo>/bot/requests/<int:number>/review", BotReview.as_view()),
]
