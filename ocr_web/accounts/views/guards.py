"""The access check for the admins' pages about people and teams."""

from functools import wraps
from typing import ParamSpec

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from reviews.domain.access import Role
from reviews.scoping import current
from reviews.web.access import View, requires

P = ParamSpec("P")


def for_admins(view: View[P]) -> View[P]:
    """Allow only admins, and let the view read every repository even if the URL has `?team=`.

    The page is never cached, so the Back button shows the present state.
    """

    @wraps(view)
    def unnarrowed(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        with current.everything():
            return view(request, *args, **kwargs)

    return requires(Role.ADMIN)(never_cache(unnarrowed))
