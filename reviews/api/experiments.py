"""The API routes that plan, start, cancel and read experiments."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.api.lookups import actor_of, repository_or_404, validated
from reviews.api.pagination import whole_list
from reviews.api.permissions import MaintainersWrite
from reviews.domain.findings.taxonomy import Category
from reviews.models import Experiment
from reviews.queries.policy.experiments import compare
from reviews.queries.policy.versions import find_version
from reviews.services.experiments import running, sampling
from reviews.services.policy.spreading import reach


class ExperimentWish(serializers.Serializer[Any]):
    """The two sides to compare, and how many past changes to review."""

    first = serializers.IntegerField(min_value=1, help_text="A version's number.")
    first_mode = serializers.CharField(default="balanced", max_length=64)
    second = serializers.IntegerField(min_value=1)
    second_mode = serializers.CharField(default="balanced", max_length=64)
    category = serializers.ChoiceField(list(map(str, Category)), default="")
    size = serializers.IntegerField(min_value=1, max_value=sampling.MAX_SAMPLES, default=20)


class ExperimentOrder(serializers.Serializer[Any]):
    """An action to take on an experiment."""

    action = serializers.ChoiceField(["start", "cancel"])


def _as_json(experiment: Experiment) -> dict[str, Any]:
    sides = [{"version": version.number, "mode": mode} for version, mode in experiment.sides]
    names = "id", "state", "error", "category", "estimate"
    return {name: getattr(experiment, name) for name in names} | {"sides": sides}


class Experiments(APIView):
    permission_classes = [MaintainersWrite]

    @extend_schema(description="The latest 100.", operation_id="experiments_list", responses=dict)
    def get(self, request: Request, repo: str) -> Response:
        rows = repository_or_404(repo).experiments.select_related("first", "second")
        return whole_list([*map(_as_json, rows[:100])])

    @extend_schema(request=ExperimentWish, responses={201: dict})
    def post(self, request: Request, repo: str) -> Response:
        """Draw a sample and estimate the cost. Nothing runs yet."""
        source, given = repository_or_404(repo), validated(ExperimentWish, request.data)
        size = given.pop("size")
        reach(source)
        given |= {side: find_version(source, given[side]) for side in ("first", "second")}
        experiment = Experiment(repo=source, author=actor_of(request), **given)
        return Response(_as_json(sampling.prepare(experiment, size)), 201)


class ExperimentDetail(APIView):
    permission_classes = [MaintainersWrite]

    @extend_schema(description="Its progress and results so far.", responses=dict)
    def get(self, request: Request, pk: int) -> Response:
        experiment = get_object_or_404(Experiment, pk=pk)
        return Response(_as_json(experiment) | compare(experiment).as_json())

    @extend_schema(description="Start or cancel it.", request=ExperimentOrder, responses=dict)
    def post(self, request: Request, pk: int) -> Response:
        experiment = get_object_or_404(Experiment, pk=pk)
        if validated(ExperimentOrder, request.data)["action"] == "start":
            running.start(experiment, actor_of(request))
        else:
            running.cancel(experiment, actor_of(request))
        return self.get(request, pk)
