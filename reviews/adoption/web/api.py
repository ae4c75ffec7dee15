"""The API routes for the import offer, and for the history of the reviewers' config files."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.adoption import answering
from reviews.adoption.observing import observe, versions_meanwhile
from reviews.adoption.offer import all_but, offer_for
from reviews.adoption.states import Changes, Pair, State
from reviews.api.lookups import actor_of, repository_or_404, validated
from reviews.api.pagination import PAGING, Pages
from reviews.api.permissions import MaintainersWrite
from reviews.domain.errors import UserError
from reviews.formats.targets.registry import TARGETS, checked_targets

SKIP = "The path of a file to leave out."
REVIEWER = OpenApiParameter("reviewer", enum=list(TARGETS))


class AdoptionWish(serializers.Serializer[Any]):
    """The body of a request to import a repository's config files into its policy."""

    skip = serializers.ListField(child=serializers.CharField(help_text=SKIP), default=list)
    id = serializers.CharField(
        required=False,
        help_text="The ID of your preview. If that is out of date, you get 409.",
    )


class Dismissal(serializers.Serializer[Any]):
    """Whether to hide the offer to import the reviewers' config files."""

    dismissed = serializers.BooleanField()


class Adoption(APIView):
    """Preview or import the reviewers' own config files as a policy."""

    permission_classes = [MaintainersWrite]

    @extend_schema(
        parameters=[OpenApiParameter("skip", many=True, description=SKIP)], responses=dict
    )
    def get(self, request: Request, repo: str) -> Response:
        """The reviewers' config files, the policy that they would give, and its back-test."""
        source = repository_or_404(repo)
        offer = offer_for(source, all_but(source, request.query_params.getlist("skip")))
        is_dismissed = source.offer_answers.filter(is_adopted=False).exists()
        return Response(offer.as_json() | {"dismissed": is_dismissed})

    @extend_schema(request=AdoptionWish, responses=dict)
    def post(self, request: Request, repo: str) -> Response:
        """Import the files as the first version, or add them to the draft. Nothing is pushed."""
        source, given = repository_or_404(repo), validated(AdoptionWish, request.data)
        chosen = all_but(source, given["skip"])
        try:
            done = answering.adopt(source, actor_of(request), chosen, given.get("id"))
        except answering.StaleOffer as error:
            return Response({"detail": str(error)}, 409)
        return Response(done.as_json(), 201 if done.version else 200)

    @extend_schema(request=Dismissal, responses={204: None})
    def patch(self, request: Request, repo: str) -> Response:
        """Stop announcing the offer, or announce it again."""
        source, given = repository_or_404(repo), validated(Dismissal, request.data)
        answering.set_dismissed(source, given["dismissed"], actor_of(request))
        return Response(status=204)


def _target(request: Request) -> str:
    return "".join(checked_targets([*filter(None, [request.query_params.get("reviewer")])]))


class ConfigChanges(APIView):
    @extend_schema(parameters=[REVIEWER, *PAGING], responses=dict)
    def get(self, request: Request, repo: str) -> Response:
        """The team's changes to its reviewers' files on the default branch, newest first."""
        states: Any = Changes(repository_or_404(repo), _target(request))
        pages = Pages()
        page: list[State] = pages.paginate_queryset(states, request) or []
        return pages.get_paginated_response([state.as_json() for state in page])


class ConfigComparison(APIView):
    @extend_schema(
        parameters=[
            OpenApiParameter("reviewer", enum=list(TARGETS), required=True),
            OpenApiParameter("commit", description="Default: the latest change."),
            OpenApiParameter(
                "against", description="A commit, or `none`. Default: the change before."
            ),
        ],
        responses=dict,
    )
    def get(self, request: Request, repo: str) -> Response:
        """Two states of a reviewer's files, and its rates under each. This is observational."""
        source, target, given = repository_or_404(repo), _target(request), request.query_params
        if not target:
            raise UserError(f"Name a reviewer: {', '.join(TARGETS)}.")
        try:
            pair = Pair(source, target, given.get("commit", ""), given.get("against", ""))
        except UserError as error:
            raise NotFound(str(error)) from error
        rates = [
            {
                "reviewer": one.name,
                "under": [side.as_json() for side in one.sides],
                "clear": {name: "rose" if up else "fell" for name, up in one.shifts.items()},
            }
            for one in observe(pair)
        ]
        return Response(
            {
                "earlier": pair.earlier.as_json(),
                "later": pair.later.as_json(),
                "files": [diff._asdict() for diff in pair.diffs()],
                "rates": rates,
                "versions_meanwhile": [version.number for version in versions_meanwhile(pair)],
            }
        )
