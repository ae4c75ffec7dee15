"""Pull requests in the API: the JSON twins of their pages."""

from typing import Any

from drf_spectacular.utils import (
    extend_schema,
    extend_schema_field,
)
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.api.lookups import repository_or_404
from reviews.api.pagination import PAGING, Pages, page_of
from reviews.domain.limits import MAX_NUMBER
from reviews.pull_requests import posts, summaries, wording
from reviews.pull_requests.summaries import Summary
from reviews.serializers import FindingSerializer, NullWhenEmpty, NullWhenUndated


def _outcomes() -> serializers.DictField:
    return serializers.DictField(source="tally.outcomes", child=serializers.IntegerField())


class PullRequestSerializer(serializers.Serializer[Any]):
    repo = serializers.CharField(source="repo.name")
    number = serializers.IntegerField(help_text="0 holds the posts whose dump gives no number.")
    state = NullWhenEmpty(help_text="`open`, `merged` or `closed`. Null when it is not known.")
    title = NullWhenEmpty(source="request.title")
    author = NullWhenEmpty(source="request.author")
    branch = NullWhenEmpty(source="request.branch")
    merged_at = NullWhenUndated(source="request.merged_at")
    updated_at = NullWhenUndated(source="request.updated_at")
    url = serializers.CharField(help_text="The path of its page here.")
    forge_url = NullWhenEmpty(source="request.url")
    outcome = serializers.SerializerMethodField(help_text="The sentence that opens its page.")
    findings = serializers.IntegerField(source="tally.findings")
    outcomes = _outcomes()
    uncounted = serializers.IntegerField(help_text="Further findings, held back or marked absent.")

    def get_outcome(self, summary: Summary) -> str:
        return wording.outcome_of(summary)


class ShareSerializer(serializers.Serializer[Any]):
    reviewer = serializers.CharField()
    kind = serializers.CharField()
    outcomes = _outcomes()
    findings = FindingSerializer(many=True, help_text="The most severe first.")


class PostSerializer(serializers.Serializer[Any]):
    source_id = serializers.CharField(source="record.source_id")
    kind = serializers.CharField(source="record.kind", help_text="`review` or `conversation`.")
    author = NullWhenEmpty(source="record.author")
    is_bot = serializers.BooleanField(source="is_by_machine")
    created_at = NullWhenUndated(source="at")
    review_state = NullWhenEmpty(source="record.review_state")
    body = serializers.CharField(help_text="Empty once it is deleted.")
    forge_url = NullWhenEmpty(source="record.url")
    deleted = serializers.BooleanField(source="record.deleted")
    layout = NullWhenEmpty(source="record.layout")
    unread = serializers.BooleanField(source="is_unread", help_text="Not, or not all, understood.")
    findings = serializers.IntegerField(help_text="How many findings were read from it.")


class WholePullRequestSerializer(PullRequestSerializer):
    description = serializers.CharField(source="request.description")
    reviewers = ShareSerializer(source="shares", many=True)
    conversation = serializers.SerializerMethodField(help_text="Oldest first.")

    @extend_schema_field(PostSerializer(many=True))
    def get_conversation(self, summary: Summary) -> Any:
        ids = posts.conversation_of(summary.repo, summary.number)
        loaded = posts.posts_named(summary.repo, summary.number)
        return PostSerializer([loaded[id] for id in ids if id in loaded], many=True).data


class PullRequests(APIView):
    @extend_schema(
        operation_id="pull_requests_list",
        parameters=PAGING,
        responses=page_of("PullRequestPage", PullRequestSerializer),
    )
    def get(self, request: Request, repo: str) -> Response:
        """A repository's pull requests, the highest number first."""
        source, pages = repository_or_404(repo), Pages()
        numbers: list[int] = pages.paginate_queryset(summaries.numbers_in(source), request) or []
        found = summaries.summaries_of(source, numbers)
        return pages.get_paginated_response(PullRequestSerializer(found, many=True).data)


class PullRequestDetail(APIView):
    @extend_schema(responses=WholePullRequestSerializer)
    def get(self, request: Request, repo: str, number: int) -> Response:
        """One pull request, with all its findings by reviewer and all its conversation."""
        source = repository_or_404(repo)
        if number > MAX_NUMBER or not summaries.is_known(source, number):
            raise NotFound(f"Nothing is known about pull request {number} of {repo}.")
        [summary] = summaries.summaries_of(source, [number])
        summaries.add_findings(summary)
        return Response(WholePullRequestSerializer(summary).data)
