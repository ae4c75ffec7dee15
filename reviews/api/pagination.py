"""How lists are paged."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, inline_serializer
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000


PAGING = [OpenApiParameter("page", int), OpenApiParameter("limit", int)]


def page_of(name: str, row: type[serializers.Serializer[Any]]) -> Any:
    """Describes one of `Pages` in the API's schema."""
    links = {link: serializers.CharField(allow_null=True) for link in ("next", "previous")}
    count = serializers.IntegerField()
    return inline_serializer(name, {"count": count, **links, "results": row(many=True)})


def whole_list(results: object) -> Response:
    """A list that is short by nature, in the shape of a single page."""
    return Response({"results": results, "next": None})
