"""The scorecard as JSON."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.scorecard.card import EVIDENCE, scorecard_asked
from reviews.scorecard.reading import NARROWING


class ScorecardView(APIView):
    @extend_schema(
        description="AI reviewers side by side, on the pull requests that they share.",
        parameters=[
            OpenApiParameter("compare", many=True, description="A reviewer to compare."),
            OpenApiParameter("evidence", enum=EVIDENCE, default="all"),
            *map(OpenApiParameter, NARROWING),
        ],
        responses=dict,
    )
    def get(self, request: Request) -> Response:
        return Response(scorecard_asked(request.query_params).as_json())
