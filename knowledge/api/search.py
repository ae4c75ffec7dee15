"""Search."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from knowledge.services import searching
from reviews.api.lookups import finding_or_404
from reviews.api.pagination import whole_list
from reviews.serializers import FindingSerializer


class SearchParameters(serializers.Serializer[Any]):
    q = serializers.CharField(allow_blank=True, default="")
    repo = serializers.CharField(allow_blank=True, default="")
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=searching.DEFAULT_LIMIT)
    offset = serializers.IntegerField(min_value=0, max_value=searching.MAX_DEPTH, default=0)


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


class SearchResponse(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    results = SearchResult(many=True)
    next = serializers.CharField(allow_null=True)
    facets = serializers.DictField(child=serializers.DictField(child=serializers.IntegerField()))
    complete = serializers.BooleanField(help_text="False while the index is catching up.")
    did_you_mean = serializers.CharField(allow_null=True)


class Search(APIView):
    @extend_schema(parameters=[SearchParameters], responses=SearchResponse)
    def get(self, request: Request) -> Response:
        """Search everything, best match first."""
        parameters = SearchParameters(data=request.query_params)
        parameters.is_valid(raise_exception=True)
        text, repo, limit, offset = map(parameters.validated_data.get, parameters.fields)
        answer = searching.search(text, repo, limit, offset)
        following = replace_query_param(request.build_absolute_uri(), "offset", offset + limit)
        end = min(answer.found.count, searching.MAX_DEPTH - limit + 1)
        return Response(answer.as_json() | {"next": following if offset + limit < end else None})


class Similar(APIView):
    @extend_schema(description="Past findings that say much the same.", responses=dict)
    def get(self, request: Request, id: str) -> Response:
        found = searching.similar_findings(finding_or_404(id))
        return whole_list(FindingSerializer(found, many=True).data)
