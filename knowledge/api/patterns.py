"""The API routes for recurring findings and the pattern library."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from knowledge.models import Pattern
from knowledge.queries.groups import group_json, recurring
from knowledge.queries.patterns import PastCode, histories
from knowledge.serializers import PatternSerializer
from knowledge.services import patterns
from reviews.api.lookups import actor_of, named_repository, validated
from reviews.api.pagination import whole_list
from reviews.api.permissions import MaintainersWrite
from reviews.domain.policy import schema
from reviews.formats.config import policy_file

REPO = [OpenApiParameter("repo")]


class PatternText(serializers.Serializer[Any]):
    """Patterns to import, as YAML."""

    text = serializers.CharField(trim_whitespace=False, help_text="The YAML.")


class RegexTrial(serializers.Serializer[Any]):
    """A regular expression to try on the code of past findings."""

    regex = serializers.CharField(trim_whitespace=False)
    paths = serializers.ListField(child=serializers.CharField(), required=False)


def _scope(request: Request) -> str:
    return str(named_repository(request) or "")


class Groups(APIView):
    """List the groups of findings that recur."""

    @extend_schema(description="Findings that recur.", parameters=REPO, responses=dict)
    def get(self, request: Request) -> Response:
        return whole_list([*map(group_json, recurring(_scope(request)))])


class Patterns(viewsets.ModelViewSet[Pattern]):
    """The team's pattern library."""

    queryset = Pattern.objects.prefetch_related("examples")
    serializer_class = PatternSerializer
    permission_classes = [MaintainersWrite]
    lookup_value_converter = "int"

    def perform_create(self, serializer: Any) -> None:
        pattern, given = serializer.instance or Pattern(), dict(serializer.validated_data)
        examples, given["id"] = given.pop("examples", []), given.pop("key", pattern.key)
        entry = policy_file.validated(schema.Pattern, pattern.entry | given)
        serializer.instance = patterns.save(pattern, entry, actor_of(self.request), examples)
        serializer.instance.warnings = patterns.policy_warnings(serializer.instance)

    perform_update = perform_create

    def perform_destroy(self, instance: Pattern) -> None:
        patterns.remove(instance, actor_of(self.request))

    @extend_schema(parameters=REPO, responses=dict)
    @action(detail=True)
    def history(self, request: Request, pk: int) -> Response:
        """Get the verdicts of the pattern's examples and of past findings whose code it matches."""
        [(_pattern, trial)] = histories([self.get_object()], _scope(request))
        return Response(trial.as_json())

    @extend_schema(parameters=REPO, request=RegexTrial, responses=dict)
    @action(detail=False, methods=["post"])
    def trial(self, request: Request) -> Response:
        """Try a regex on past findings' code. Nothing is saved."""
        given = validated(RegexTrial, request.data) | {"id": "trial"}
        entry = policy_file.validated(schema.Pattern, given)
        return Response(PastCode(_scope(request)).trial(entry.regex, entry.paths).as_json())

    @extend_schema(methods=["GET"], responses={(200, "application/yaml"): str})
    @extend_schema(methods=["POST"], request=PatternText, responses=dict)
    @action(detail=False, methods=["get", "post"])
    def yaml(self, request: Request) -> HttpResponse:
        """Export the library, or import into it."""
        if request.method != "POST":
            return HttpResponse(patterns.export_text(), "application/yaml; charset=utf-8")
        done = patterns.import_text(validated(PatternText, request.data)["text"], actor_of(request))
        return Response({"imported": [p.key for p in done.patterns], "warnings": done.warnings})

    @extend_schema(parameters=REPO, request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def policy(self, request: Request, pk: int) -> Response:
        """Add the pattern to the draft of `repo`'s policy or, without `repo`, the base policy."""
        patterns.send_to_policy([self.get_object()], named_repository(request), actor_of(request))
        return Response(status=204)
