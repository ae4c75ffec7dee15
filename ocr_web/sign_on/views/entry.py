"""The public pages of a login: leaving for the provider, returning, and one-time login links."""

from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from ocr_web.accounts import people
from ocr_web.accounts.digests import digest_of
from ocr_web.accounts.models import Link, User
from ocr_web.sign_on import handshake, linking, login_links
from ocr_web.sign_on.arrival import NameTaken, arrive
from ocr_web.sign_on.handshake import Failed, Purpose
from ocr_web.sign_on.providers import Provider
from ocr_web.sign_on.records import Identity, login_of
from ocr_web.sign_on.ways_in import passwords_are_on
from reviews.domain.errors import UserError


def provider_or_404(kind: str) -> Provider:
    if kind not in settings.SIGN_ON_PROVIDERS:
        raise Http404
    return settings.SIGN_ON_PROVIDERS[kind]


@login_not_required
@never_cache
@require_http_methods(["GET", "POST"])
def start(request: HttpRequest, kind: str) -> HttpResponse:
    """Start a login. It needs a POST with a CSRF token, so another site cannot start one."""
    provider = provider_or_404(kind)
    if request.method == "GET":
        return redirect("login")
    wanted, secret = request.POST.get("next", ""), request.POST.get("invitation", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    purpose = Purpose(
        next=wanted if is_ours else "/",
        invitation=secret and digest_of(secret),
        separately="separately" in request.POST,
    )
    return leave_for(request, provider, purpose)


def leave_for(request: HttpRequest, provider: Provider, purpose: Purpose) -> HttpResponse:
    """Send the person to the provider, with a page that refreshes to its URL.

    Chromium would block an HTTP redirect, because of our `form-action 'self'` policy.
    """
    try:
        _invitation_of(purpose)
        address = handshake.begin(request, provider, purpose)
    except UserError as error:
        return _refusal(request, provider, purpose, error)
    return render(request, "sign_on/leaving.html", {"provider": provider, "address": address})


@login_not_required
@never_cache
@require_GET
def callback(request: HttpRequest, kind: str) -> HttpResponse:
    """Finish a login, or link it to the person's account, when the provider sends them back."""
    provider, purpose = provider_or_404(kind), Purpose()
    try:
        back = handshake.recognise(request, provider)
        purpose = back.purpose
        identity = handshake.finish(request, provider, back)
        if purpose.owner:
            _link(request, identity, purpose)
        else:
            _log_in(request, identity, purpose)
    except UserError as error:
        return _refusal(request, provider, purpose, error)
    return redirect(purpose.next)


def _log_in(request: HttpRequest, identity: Identity, purpose: Purpose) -> None:
    invitation, was_known = _invitation_of(purpose), login_of(identity)
    login(request, arrive(identity, invitation, purpose.separately))
    if invitation and was_known:
        messages.info(request, _("You have an account already, so the invitation was not used."))


def _link(request: HttpRequest, identity: Identity, purpose: Purpose) -> None:
    if request.user.pk != purpose.owner:
        raise UserError(_("Your session has ended, so the login was not linked."))
    linking.link_own(cast(User, request.user), identity)
    said = _("You can now log in as %(name)s at %(provider)s.")
    messages.success(request, said % {"name": identity.name, "provider": identity.provider_name})


def _invitation_of(purpose: Purpose) -> Link | None:
    if not purpose.invitation:
        return None
    if link := people.live_links().filter(digest=purpose.invitation, user=None).first():
        return link
    raise Failed(_("The invitation was used, or it expired. Ask an admin for a new one."), 410)


def _refusal(
    request: HttpRequest, provider: Provider, purpose: Purpose, error: UserError
) -> HttpResponse:
    if purpose.owner and request.user.is_authenticated:
        messages.error(request, str(error))
        return redirect("logins")
    context = {
        "cause": error,
        "provider": provider,
        "next": purpose.next,
        "is_name_taken": isinstance(error, NameTaken),
        "is_invited": bool(purpose.invitation) and getattr(error, "status", 0) != 410,
        "passwords_are_on": passwords_are_on(),
        "login_url": reverse("login", query={} if purpose.next == "/" else {"next": purpose.next}),
    }
    return render(request, "sign_on/refused.html", context, status=getattr(error, "status", 403))


@login_not_required
@never_cache
@require_http_methods(["GET", "POST"])
def by_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Log a person in with a one-time link.

    A GET only shows a button, because chat programs open links to preview them.
    """
    link = login_links.find(secret)
    if link and request.method == "GET":
        return render(request, "sign_on/login_link.html", {"person": link.user})
    if not (link and login_links.use(link)):
        return render(request, "accounts/link_gone.html", {"is_login_link": True}, status=410)
    login(request, link.user)
    return redirect("/")
