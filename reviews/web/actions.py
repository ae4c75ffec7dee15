"""What the views that take a POST share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from reviews.domain.access import grant_of
from reviews.domain.errors import UserError
from reviews.models import Repository


def actor_of(request: HttpRequest) -> str:
    return grant_of(request.user).actor


@contextmanager
def reporting_errors(request: HttpRequest) -> Iterator[None]:
    """Catch a `UserError`, and show it as a message on the next page."""
    try:
        yield
    except UserError as error:
        messages.error(request, str(error))


def back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """Redirect to the form's `next` if that is a path on this site, or else to `otherwise`."""
    wanted = request.POST.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    return redirect(wanted if is_ours else otherwise)


def page_address(request: HttpRequest) -> str:
    """The path and query of the page that the person is looking at, which htmx reports."""
    return local_address(request.headers.get("HX-Current-URL") or request.get_full_path())


def local_address(url: str) -> str:
    """Strip a URL's scheme and host, so that a redirect to it cannot leave this site."""
    path, mark, query = re.sub(r"^\w+://[^/?#]*", "", url).partition("#")[0].partition("?")
    return "/" + path.lstrip("/\\") + mark + query


def public_url(request: HttpRequest, path: str) -> str:
    return (settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")) + path


def scoped_repository(request: HttpRequest) -> Repository | None:
    name = request.GET.get("repo")
    return get_object_or_404(Repository, name=name) if name else None


def url_for(name: str, repo: Repository | None, **query: str) -> str:
    return reverse(name, query=({"repo": repo.name} if repo else {}) | query)
