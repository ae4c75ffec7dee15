"""The People page, on which an admin invites people and changes their access."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, cast

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from ocr_web.accounts import people
from ocr_web.accounts.forms import InviteForm, RoleForm
from ocr_web.accounts.models import ROLES, Link, User
from ocr_web.accounts.tokens import stopped_ci_tokens
from ocr_web.accounts.views.guards import for_admins
from ocr_web.accounts.wording import limit_names, matches, repository_names
from ocr_web.sign_on.ways_in import passwords_are_on
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.web.actions import back, public_url, reporting_errors
from reviews.web.changes.preview import preview
from reviews.web.changes.undo import offer_undo

PER_PAGE = 50


class Headcount(NamedTuple):
    """The counts in the page's first sentence. The filter does not change them."""

    active: int
    deactivated: int
    invited: int


@for_admins
def index(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    role, form = _role(request), InviteForm(request.POST)
    if form.is_valid():
        repos = list(form.cleaned_data["repo"]) or None
        try:
            path = people.invite_link(role, cast(User, request.user), repos)
        except UserError as error:
            form.add_error("repo", str(error))
        else:
            return _page(request, path, invited_to=[repo.name for repo in repos or ()])
    return _page(request, form=form)


@for_admins
@require_http_methods(["GET", "POST"])
def reset(request: HttpRequest, pk: int) -> HttpResponse:
    """Show a new reset link. A GET redirects, because the person may reopen this page's URL."""
    if request.method == "POST":
        person = get_object_or_404(User, pk=pk)
        with reporting_errors(request):
            return _page(request, people.reset_link(person, cast(User, request.user)), person)
    return redirect(reverse("people", query=request.GET))


@for_admins
@require_POST
def set_role(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    return _change(request, person, _role(request), person.is_active)


@for_admins
@require_POST
def set_active(request: HttpRequest, pk: int, is_active: bool) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    return _change(request, person, Role(person.role), is_active)


@for_admins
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
    """Apply a change of role or activation, and report it with an Undo button."""
    was_role, was_active = person.role, person.is_active
    if (was_role, was_active) == (role, is_active):
        messages.info(request, _("%s had that access already.") % person.username)
        return back(request, "people")
    with reporting_errors(request):
        people.change_access(person, role=role, is_active=is_active, by=cast(User, request.user))
        said = f"{_access_of(person, was_active)} {_limit_of(person, was_role)}".strip()
        if person == request.user:
            messages.success(request, said)
            return redirect("/")
        if was_active == is_active:
            undo_route = "person-role"
        else:
            undo_route = "person-activate" if was_active else "person-deactivate"
        undo = reverse(undo_route, args=[person.pk])
        offer_undo(request, said, undo, role=was_role)
    return back(request, "people")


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


def _limit_of(person: User, was_role: str) -> str:
    if not person.is_limited or (was_role == Role.ADMIN) == (person.role == Role.ADMIN):
        return ""
    if person.role == Role.ADMIN:
        return _("They see every repository. Their limit is paused while they are an admin.")
    return _("Their earlier limit applies again.")


def _page(
    request: HttpRequest,
    path: str = "",
    reset_for: User | None = None,
    form: InviteForm | None = None,
    invited_to: Sequence[str] = (),
) -> HttpResponse:
    """Render the People page. `path` is a new link, which only this response can show."""
    everyone = User.objects.order_by("-is_active", "username")
    teams: dict[int, list[tuple[int, str]]] = defaultdict(list)
    members = User.objects.filter(memberships__isnull=False).order_by("memberships__team__name")
    for pk, team, name in members.values_list("pk", "memberships__team", "memberships__team__name"):
        teams[pk].append((team, name))
    find = request.GET.get("find", "")
    found = [one for one in everyone if matches(find, *_words_for(one, teams[one.pk]))]
    page = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    links = list(people.live_links().select_related("user").order_by("-id"))
    User.read_limits(page)
    Link.read_limits(links)
    names, form = repository_names(), form or InviteForm()
    context = {
        "page": page,
        "headcount": Headcount(
            active=sum(one.is_active for one in everyone),
            deactivated=sum(not one.is_active for one in everyone),
            invited=sum(link.kind == Link.Kind.INVITE for link in links),
        ),
        "people": [(person, teams[person.pk], limit_names(person, names)) for person in page],
        "links": [(link, limit_names(link, names)) for link in links],
        "find": find,
        "roles": ROLES,
        "form": form,
        "picker": form.picker(),
        "new_link": path and public_url(request, path),
        "invited_to": invited_to,
        "reset_for": reset_for,
        "passwords_are_on": passwords_are_on(),
        "stopped": stopped_ci_tokens(),
    }
    return render(request, "accounts/people.html", context)


def _words_for(person: User, teams: list[tuple[int, str]]) -> list[str]:
    """Return the texts that the filter box searches for this person."""
    words = [person.username, person.get_role_display(), *(name for _pk, name in teams)]
    if person.is_limited:
        words.append(_("limited"))
    if not person.is_active:
        words.append(_("deactivated"))
    return words
