"""The API routes for search and for similar findings.

Apart from `SearchParameters`, the serializers here only describe the response in the OpenAPI
schema. `searching.Answer.as_json` builds the response.
"""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from knowledge.queries.conclusions import Source
from knowledge.services import searching
from reviews.api.lookups import finding_or_404
from reviews.api.pagination import whole_list
from reviews.serializers import FindingSerializer


class SearchParameters(serializers.Serializer[Any]):
    q = serializers.CharField(allow_blank=True, default="")
    repo = serializers.CharField(allow_blank=True, default="")
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=searching.DEFAULT_LIMIT)
    offset = serializers.IntegerField(min_value=0, max_value=searching.MAX_DEPTH, default=0)


class Remark(serializers.Serializer[Any]):
    """A reply or other evidence, as a conclusion quotes it."""

    label = serializers.CharField(help_text="The heading that the page shows above it.")  # type: ignore[assignment]
    text = serializers.CharField(help_text="Whole sentences. `[…]` stands for what is left out.")
    author = serializers.CharField(allow_null=True)
    date = serializers.DateTimeField(allow_null=True)
    url = serializers.CharField(allow_null=True, help_text="Its URL on the forge.")


class ConcludedRequest(serializers.Serializer[Any]):
    """The pull request that a result belongs to."""

    number = serializers.IntegerField()
    title = serializers.CharField(allow_null=True)
    url = serializers.CharField()


class RecordedDecision(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    title = serializers.CharField()
    kind = serializers.CharField()
    url = serializers.CharField()


class Conclusion(serializers.Serializer[Any]):
    """What was decided about a result, by whom and why."""

    outcome = serializers.CharField(
        allow_null=True, help_text="A finding's verdict, or a decision's status."
    )
    rests_on = serializers.ChoiceField(
        [source.value for source in Source],
        help_text="The kind of evidence. `answer` means a reply that gave no verdict.",
    )
    reply = Remark(
        allow_null=True,
        help_text="The deciding reply or, if there is no verdict, the first answer.",
    )
    explanation = Remark(allow_null=True, help_text="Another reply that holds the reason.")
    model = serializers.CharField(
        allow_null=True, help_text="The model's name, if a model gave the verdict."
    )
    pull_request = ConcludedRequest(allow_null=True)
    decisions = RecordedDecision(
        many=True, help_text="The decisions that record this thread, or supersede this decision."
    )


class SearchResult(serializers.Serializer[Any]):
    kind = serializers.CharField()
    id = serializers.CharField()
    source_id = serializers.CharField(allow_null=True)
    repo = serializers.CharField()
    title = serializers.CharField()
    snippet = serializers.CharField(help_text="Plain text.")
    snippet_html = serializers.CharField(help_text="Escaped, with matches in `<mark>`.")
    url = serializers.CharField()
    date = serializers.DateTimeField(allow_null=True, help_text="Null when the source gave none.")
    conclusion = Conclusion(
        allow_null=True, help_text="For a finding, a decision and a pull request's texts."
    )
    by_meaning = serializers.BooleanField(help_text="It was found by its meaning alone.")


class MeaningStatus(serializers.Serializer[Any]):
    state = serializers.CharField(help_text="off, loading, filling, ready or failed.")
    done = serializers.IntegerField(allow_null=True, help_text="Documents that have a vector.")
    total = serializers.IntegerField(allow_null=True)
    reason = serializers.CharField(allow_null=True, help_text="Why it failed.")


class SearchResponse(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    results = SearchResult(many=True)
    next = serializers.CharField(allow_null=True)
    facets = serializers.DictField(child=serializers.DictField(child=serializers.IntegerField()))
    facets_are_lower_bounds = serializers.BooleanField(
        help_text="True when filtering by a facet may find more by meaning than its count."
    )
    complete = serializers.BooleanField(help_text="False while the index is catching up.")
    meaning = MeaningStatus()
    did_you_mean = serializers.CharField(allow_null=True)


class Search(APIView):
    @extend_schema(parameters=[SearchParameters], responses=SearchResponse)
    def get(self, request: Request) -> Response:
        """Search everything, best match first."""
        parameters = SearchParameters(data=request.query_params)
        parameters.is_valid(raise_exception=True)
        given = parameters.validated_data
        limit, offset = given["limit"], given["offset"]
        answer = searching.search(given["q"], given["repo"], limit, offset)
        following = replace_query_param(request.build_absolute_uri(), "offset", offset + limit)
        end = min(answer.found.count, searching.MAX_DEPTH - limit + 1)
        return Response(answer.as_json() | {"next": following if offset + limit < end else None})


class Similar(APIView):
    @extend_schema(description="Past findings that say much the same.", responses=dict)
    def get(self, request: Request, id: str) -> Response:
        found = searching.similar_findings(finding_or_404(id))
        return whole_list(FindingSerializer(found, many=True).data)
