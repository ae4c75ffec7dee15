"""What the admins' pages about access share."""

from functools import wraps
from typing import ParamSpec

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from reviews.domain.access import Role
from reviews.scoping import current
from reviews.web.access import View, requires

P = ParamSpec("P")


def for_admins(view: View[P]) -> View[P]:
    """The page covers every repository, whatever team its address names. Back loads it anew."""

    @wraps(view)
    def unnarrowed(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        with current.everything():
            return view(request, *args, **kwargs)

    return requires(Role.ADMIN)(never_cache(unnarrowed))
