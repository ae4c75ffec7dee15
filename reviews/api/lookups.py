"""Helpers that read what an API request names or sends, and raise 404 or 400 if it is wrong."""

from typing import Any

from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from reviews.domain.access import grant_of
from reviews.domain.errors import UserError
from reviews.models import Finding, Repository
from reviews.queries.findings import find_finding
from reviews.queries.repositories import find_repository


def repository_or_404(name: str) -> Repository:
    try:
        return find_repository(name)
    except UserError as error:
        raise NotFound(str(error)) from error


def named_repository(request: Request) -> Repository | None:
    name = request.query_params.get("repo")
    return repository_or_404(name) if name else None


def finding_or_404(id: str) -> Finding:
    try:
        return find_finding(id)
    except UserError as error:
        raise NotFound(str(error)) from error


def validated(shape: type[Serializer[Any]], data: Any) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def actor_of(request: Request) -> str:
    return grant_of(request.user).actor
