"""The Effects page as JSON."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.api.lookups import repository_or_404
from reviews.effects.report import report


class Effects(APIView):
    """Report whether the live policy's rules have stopped the comments that they match."""

    @extend_schema(responses=dict)
    def get(self, request: Request, repo: str) -> Response:
        """For each rule of the live policy and each reviewer, whether such comments stopped."""
        return Response(report(repository_or_404(repo)).as_json())
