"""The API route for Ask: `POST /api/v1/ask`."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from knowledge.asking import service
from knowledge.asking.answers import State
from knowledge.asking.limits import TryLater
from knowledge.asking.pages import within_team
from knowledge.asking.service import Asker, Inquiry
from reviews.api.lookups import repository_or_404
from reviews.api.permissions import CanView


class AskParameters(serializers.Serializer[Any]):
    question = serializers.CharField()
    repo = serializers.CharField(allow_blank=True, default="")


class AskClaim(serializers.Serializer[Any]):
    text = serializers.CharField(help_text="The model's sentence, as plain text.")
    # `source` is also an argument of every field.
    source = serializers.IntegerField(help_text="The cited source's number.")  # type: ignore[assignment]
    quote = serializers.CharField(help_text="As the source has it.")
    context = serializers.CharField(help_text="The quotation in its whole sentences.")  # type: ignore[assignment]
    author = serializers.CharField(allow_null=True)
    date = serializers.DateTimeField(allow_null=True)
    url = serializers.CharField()
    superseded = serializers.BooleanField()


class AskResponse(serializers.Serializer[Any]):
    question = serializers.CharField()
    status = serializers.CharField(help_text=", ".join(State.values))
    message = serializers.CharField()
    model = serializers.CharField(allow_null=True, help_text="Null when no model was called.")
    claims = AskClaim(many=True)
    dropped = serializers.IntegerField()
    sources = serializers.ListField(child=serializers.DictField())


_STATUSES = {State.WAITING: status.HTTP_202_ACCEPTED, State.FAILED: status.HTTP_502_BAD_GATEWAY}


class Ask(APIView):
    """Have a model answer a question from the review history."""

    permission_classes = [CanView]

    @extend_schema(request=AskParameters, responses=dict.fromkeys([200, 202, 502], AskResponse))
    def post(self, request: Request) -> Response:
        """A model's answer from the top search results. After a 202, send the request again."""
        given = AskParameters(data=request.data)
        given.is_valid(raise_exception=True)
        repo = given.validated_data["repo"] or request.query_params.get("repo", "")
        inquiry = Inquiry(Asker.of(request.user), given.validated_data["question"], repo)
        try:
            with within_team(request):
                if repo:
                    repository_or_404(repo)
                answer = service.ask_briefly(inquiry)
        except TryLater as later:
            headers = {"Retry-After": str(later.seconds)}
            return Response(
                {"detail": str(later)}, status.HTTP_429_TOO_MANY_REQUESTS, headers=headers
            )
        return Response(answer.as_json(), _STATUSES.get(State(answer.state), status.HTTP_200_OK))
