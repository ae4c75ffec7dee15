"""The API routes for policies. Without `repo`, a route works on the base policy."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.api.lookups import actor_of, named_repository, repository_or_404, validated
from reviews.api.pagination import whole_list
from reviews.api.permissions import CanMaintain, MaintainersWrite
from reviews.formats.config import policy_file
from reviews.formats.targets.registry import TARGETS
from reviews.models import Job, Repository
from reviews.queries.policy.backtest import backtest
from reviews.queries.policy.suggestions import Advice
from reviews.queries.policy.versions import current_text, versions_of, with_inherited
from reviews.serializers import PublicationSerializer, VersionSerializer
from reviews.services import jobs
from reviews.services.policy import drafts, publish, spreading, versions

REPO = [OpenApiParameter("repo", description="Default: the base policy.")]


class PolicyText(serializers.Serializer[Any]):
    """A policy as YAML, to save or to back-test."""

    text = serializers.CharField(trim_whitespace=False, help_text="The YAML.")
    note = serializers.CharField(allow_blank=True, default="")


class PublishWish(serializers.Serializer[Any]):
    """The body of a request to publish: which reviewers' files to write, and to which branch."""

    targets = serializers.ListField(child=serializers.ChoiceField(list(TARGETS)), required=False)
    default_branch = serializers.BooleanField(default=False)


def _reached(request: Request) -> Repository | None:
    spreading.reach(repo := named_repository(request))
    return repo


class Versions(APIView):
    """List a policy's saved versions, or save a new version."""

    permission_classes = [MaintainersWrite]

    @extend_schema(description="Newest first.", parameters=REPO, responses=dict)
    def get(self, request: Request) -> Response:
        return whole_list(VersionSerializer(versions_of(_reached(request)), many=True).data)

    @extend_schema(parameters=REPO, request=PolicyText, responses={201: VersionSerializer})
    def post(self, request: Request) -> Response:
        """Save the next version.

        A new base policy is applied to each repository in the background.
        """
        given, actor = validated(PolicyText, request.data), actor_of(request)
        version = versions.set_policy(
            named_repository(request), given["text"], actor, given["note"], in_background=True
        )
        return Response(VersionSerializer(version).data, 201)


class Backtest(APIView):
    """Show what a policy would have held back in the past."""

    @extend_schema(parameters=REPO, request=PolicyText, responses=dict)
    def post(self, request: Request) -> Response:
        """Replay a policy, with what it inherits, on history. Nothing is saved."""
        repo, text = _reached(request), validated(PolicyText, request.data)["text"]
        policy = policy_file.parse(with_inherited(repo, text))
        return Response(backtest(repo, policy.noise_filter).as_json())


class Suggestions(APIView):
    @extend_schema(
        description="What the verdicts support. An empty list comes with `why_empty`.",
        parameters=[
            *REPO,
            OpenApiParameter("tentative", bool, description="Also list what they only hint at."),
        ],
        responses=dict,
    )
    def get(self, request: Request) -> Response:
        repo, given = _reached(request), request.query_params.get("tentative", False)
        with_tentative = serializers.BooleanField().run_validation(given)
        advice = Advice(repo, policy_file.parse(current_text(repo)), drafts.drafted_policy(repo))
        response = whole_list([entry.as_json() for entry in advice.entries(with_tentative)])
        if not response.data["results"]:
            why = {"cause": advice.silence.cause, "message": advice.why_empty}
            response.data["why_empty"] = why | {"tentative": len(advice.tentative)}
        return response


class Schema(APIView):
    """Serve the JSON Schema of the policy file."""

    @extend_schema(description="The JSON Schema of the policy file.", responses=dict)
    def get(self, request: Request) -> Response:
        return Response(policy_file.json_schema())


class Publications(APIView):
    permission_classes = [CanMaintain]

    @extend_schema(description="The latest 100, newest first.", responses=dict)
    def get(self, request: Request, repo: str) -> Response:
        rows = repository_or_404(repo).publications.select_related("version")[:100]
        return whole_list(PublicationSerializer(rows, many=True).data)

    @extend_schema(request=PublishWish, responses={202: PublicationSerializer})
    def post(self, request: Request, repo: str) -> Response:
        """Queue a job that publishes the newest version."""
        source, given = repository_or_404(repo), validated(PublishWish, request.data)
        actor = actor_of(request)
        wish = publish.request(source, actor, given.get("targets"), given["default_branch"])
        jobs.enqueue(source, Job.Kind.PUBLISH)
        return Response(PublicationSerializer(wish).data, 202)
