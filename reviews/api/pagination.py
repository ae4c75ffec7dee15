"""Pagination for the API's lists."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, inline_serializer
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response


class Pages(PageNumberPagination):
    """The API's pagination, by `?page=` and `?limit=`."""

    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000


PAGING = [OpenApiParameter("page", int), OpenApiParameter("limit", int)]


def page_of(name: str, row: type[serializers.Serializer[Any]]) -> Any:
    """Describe a paginated list of `row` in the OpenAPI schema."""
    links = {link: serializers.CharField(allow_null=True) for link in ("next", "previous")}
    count = serializers.IntegerField()
    return inline_serializer(name, {"count": count, **links, "results": row(many=True)})


def whole_list(results: object) -> Response:
    """Return a short list in full, in the same shape as a paginated list's last page."""
    return Response({"results": results, "next": None})
