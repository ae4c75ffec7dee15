"""The JSON twin of the Judge page."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.api.lookups import named_repository
from reviews.judge.agreement import agreement_in
from reviews.judge.serializers import AgreementSerializer


class JudgeAgreement(APIView):
    @extend_schema(parameters=[OpenApiParameter("repo")], responses=AgreementSerializer)
    def get(self, request: Request) -> Response:
        """How often the judge and the built-in readers agree with the team's manual verdicts."""
        return Response(AgreementSerializer(agreement_in(named_repository(request))).data)
