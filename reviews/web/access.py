"""Role checks for pages. Login itself is enforced for every page by middleware."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from reviews.domain.access import Role, grant_of
from reviews.models import Repository
from reviews.scoping import current

P = ParamSpec("P")
View = Callable[Concatenate[HttpRequest, P], HttpResponse]


def requires(role: Role) -> Callable[[View[P]], View[P]]:
    """Decorate a view so that it needs this role, and sees only the repositories where the person
    has it.
    """

    def decorate(view: View[P]) -> View[P]:
        @wraps(view)
        def guarded(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
            if not (grant := grant_of(request.user)).allows(role):
                raise PermissionDenied(_("This needs the %(role)s role.") % {"role": _(role)})
            with current.acting_as(grant, role):
                if current.readable_only():
                    for name in set(request.GET.getlist("repo")) - {""}:
                        get_object_or_404(Repository, name=name)
                return view(request, *args, **kwargs)

        return guarded

    return decorate


def maintainers_post(view: View[P]) -> View[P]:
    """Let anyone GET the page, and require the maintainer role for a POST."""
    guarded = requires(Role.MAINTAINER)(view)

    @wraps(view)
    def either(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        return (view if request.method in ("GET", "HEAD") else guarded)(request, *args, **kwargs)

    return either
