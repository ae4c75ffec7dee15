"""The admin's page of people."""

from typing import cast

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from ocr_web.accounts import people
from ocr_web.accounts.forms import RoleForm
from ocr_web.accounts.models import ROLES, Link, User
from ocr_web.accounts.tokens import stopped_ci_tokens
from reviews.domain.access import Role
from reviews.web.access import requires
from reviews.web.actions import public_url, reporting_errors
from reviews.web.changes.preview import preview
from reviews.web.changes.undo import offer_undo


@requires(Role.ADMIN)
@never_cache
def index(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _page(request, people.invite_link(_role(request), cast(User, request.user)))
    return _page(request)


@requires(Role.ADMIN)
@never_cache
@require_http_methods(["GET", "POST"])
def reset(request: HttpRequest, pk: int) -> HttpResponse:
    """The answer is a page, so its address may be opened again."""
    if request.method == "POST":
        person = get_object_or_404(User, pk=pk)
        with reporting_errors(request):
            return _page(request, people.reset_link(person, cast(User, request.user)), person)
    return redirect("people")


@requires(Role.ADMIN)
@require_POST
def set_role(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    return _change(request, person, _role(request), person.is_active)


@requires(Role.ADMIN)
@require_POST
def set_active(request: HttpRequest, pk: int, is_active: bool) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    return _change(request, person, Role(person.role), is_active)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def cancel_link(request: HttpRequest, pk: int) -> HttpResponse:
    link = Link.objects.filter(pk=pk).first()
    if link is None:
        messages.info(request, _("That link was already used or cancelled."))
    elif request.method == "POST":
        people.cancel_link(link, cast(User, request.user))
        messages.success(request, _("The link no longer works."))
    else:
        if link.user:
            question = _("Cancel the reset link for %s?") % link.user.username
        else:
            question = _("Cancel this invitation for a new %s?") % link.get_role_display()
        effects = [_("Whoever has the link can no longer use it. You can make a new one.")]
        return preview(request, question, effects, _("Cancel the link"), reverse("people"))
    return redirect("people")


def _role(request: HttpRequest) -> Role:
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise BadRequest("Unknown role")
    return Role(form.cleaned_data["role"])


def _change(request: HttpRequest, person: User, role: Role, is_active: bool) -> HttpResponse:
    was_role, was_active = person.role, person.is_active
    if (was_role, was_active) == (role, is_active):
        messages.info(request, _("%s had that access already.") % person.username)
        return redirect("people")
    with reporting_errors(request):
        people.change_access(person, role=role, is_active=is_active, by=cast(User, request.user))
        if person == request.user:
            messages.success(request, _access_of(person, was_active))
            return redirect("/")
        route = "role" if was_active == is_active else "activate" if was_active else "deactivate"
        undo = reverse(f"person-{route}", args=[person.pk])
        offer_undo(request, _access_of(person, was_active), undo, role=was_role)
    return redirect("people")


def _access_of(person: User, was_active: bool) -> str:
    if was_active == person.is_active:
        said = _("%(name)s now has the %(role)s role.")
    elif person.is_active:
        said = _("%(name)s can log in again, and their tokens work again.")
    else:
        said = _(
            "%(name)s is deactivated. Their sessions have ended, and their tokens are stopped."
        )
    return said % {"name": person.username, "role": person.get_role_display()}


def _page(request: HttpRequest, path: str = "", reset_for: User | None = None) -> HttpResponse:
    """A new link is shown in this answer alone, since only its digest is stored."""
    context = {
        "people": User.objects.order_by("-is_active", "username"),
        "links": people.live_links().select_related("user", "created_by").order_by("id"),
        "roles": ROLES,
        "new_link": path and public_url(request, path),
        "reset_for": reset_for,
        "stopped": stopped_ci_tokens(),
    }
    return render(request, "accounts/people.html", context)
