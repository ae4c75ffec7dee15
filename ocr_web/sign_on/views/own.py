"""The Your logins page, on which a person links and unlinks their own logins."""

from typing import cast

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from ocr_web.accounts.models import User
from ocr_web.sign_on import linking
from ocr_web.sign_on.handshake import Purpose
from ocr_web.sign_on.records import Login, logins
from ocr_web.sign_on.views.entry import leave_for, provider_or_404
from ocr_web.sign_on.ways_in import passwords_are_on
from reviews.web.actions import reporting_errors
from reviews.web.changes.preview import preview
from reviews.web.changes.repeats import repeatable


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    own = logins(user=user)
    linked = {login.identity.provider for login in own}
    context = {
        "logins": own,
        "unlinked": [p for p in settings.SIGN_ON_PROVIDERS.values() if p.id not in linked],
        "has_password": user.has_usable_password(),
        "passwords_are_on": passwords_are_on(),
    }
    return render(request, "sign_on/logins.html", context)


@repeatable
@never_cache
@require_http_methods(["GET", "POST"])
def link(request: HttpRequest, kind: str) -> HttpResponse:
    provider = provider_or_404(kind)
    if request.method == "GET":
        return redirect("logins")
    return leave_for(request, provider, Purpose(next=reverse("logins"), owner=request.user.pk))


@require_http_methods(["GET", "POST"])
def unlink(request: HttpRequest, pk: int) -> HttpResponse:
    return unlinking(request, logins(pk=pk, user=request.user), "logins")


def unlinking(request: HttpRequest, found: list[Login], page: str) -> HttpResponse:
    """A GET asks for confirmation, and a POST unlinks. The admin's page uses this too."""
    if not found:
        messages.info(request, _("That login is not linked."))
        return redirect(page)
    login, by = found[0], cast(User, request.user)
    names = {"provider": login.identity.provider_name, "name": login.user.username}
    with reporting_errors(request):
        if request.method != "POST":
            linking.refuse_if_only_way_in(login, by)
            return _confirmation(request, names, ends_sessions=login.user != by, page=page)
        linking.unlink(login, by)
        said = _("The login at %(provider)s is no longer linked to %(name)s.")
        messages.success(request, said % names)
    return redirect(page)


def _confirmation(
    request: HttpRequest, names: dict[str, str], ends_sessions: bool, page: str
) -> HttpResponse:
    effects = [
        _("It no longer opens this account."),
        _("The teams and the role that its groups gave are taken away."),
    ]
    if ends_sessions:
        effects.append(_("The sessions of %(name)s end.") % names)
    question = _("Unlink the login at %(provider)s from %(name)s?") % names
    return preview(request, question, effects, _("Unlink"), reverse(page))
