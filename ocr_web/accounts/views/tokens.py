"""The page of API tokens. People see their own, and admins see all."""

from typing import cast

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from ocr_web.accounts.abilities import abilities_of, owner_of
from ocr_web.accounts.forms import TokenForm
from ocr_web.accounts.models import Token, User
from ocr_web.accounts.tokens import (
    create_token,
    hand_over,
    revoke_token,
    stopped_ci_tokens,
    tokens_for,
    with_grants,
)
from ocr_web.accounts.views.guards import for_admins
from ocr_web.accounts.wording import matches, repository_names
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.scoping import current
from reviews.web.access import requires
from reviews.web.actions import back, reporting_errors
from reviews.web.changes.preview import preview

PER_PAGE = 50


@requires(Role.VIEWER)
@never_cache
def index(request: HttpRequest) -> HttpResponse:
    person = cast(User, request.user)
    # Whatever team the URL names, a token covers all that its owner can see.
    with current.limited_to(person.grant.repos(Role.VIEWER)):
        form, secret = _form(request, request.POST if request.method == "POST" else None), ""
        if form.is_valid():
            try:
                name, days = form.cleaned_data["name"], form.cleaned_data["days"]
                secret = create_token(name, form.scope(), person, days, repos=form.limit())
            except UserError as error:
                form.add_error(None, str(error))
            else:
                form = _form(request)
        context = {"form": form, "picker": form.picker(person.grant), "secret": secret}
        # An upload token cannot read, so it is of no use to an agent.
        context["agent_secret"] = "" if request.POST.get("access") == TokenForm.UPLOAD else secret
        return render(request, "accounts/tokens.html", context | _listing(request, person))


def _form(request: HttpRequest, data: QueryDict | None = None) -> TokenForm:
    """Build the "New token" form. It defaults to a read token.

    A repository's page links here with `?repo=`, which selects an upload token instead.
    """
    grant, repos = cast(User, request.user).grant, request.GET.getlist("repo")
    access = TokenForm.UPLOAD if repos else Role.VIEWER
    form = TokenForm(data, initial={"repo": repos, "access": access})
    form.offer_what_is_in(grant)
    return form


def _listing(request: HttpRequest, person: User) -> dict[str, object]:
    find, names = request.GET.get("find", ""), repository_names()
    tokens = tokens_for(person).prefetch_related("created_by").order_by("-id")
    found = [
        token
        for token in tokens
        if matches(find, token.name, owner_of(token), names.get(token.repo_id or 0, ""))
    ]
    page = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    return {
        "page": page,
        "find": find,
        "tokens": [(token, abilities_of(token, names)) for token in with_grants(page)],
        "stopped": stopped_ci_tokens() if person.grant.allows(Role.ADMIN) else [],
    }


@requires(Role.VIEWER)
@require_http_methods(["GET", "POST"])
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    token = tokens_for(cast(User, request.user)).filter(pk=pk).first()
    if token is None:
        messages.info(request, _("That token was already revoked."))
    elif request.method == "POST":
        with reporting_errors(request):
            revoke_token(f"id:{pk}", cast(User, request.user))
            messages.success(request, _("The token %s no longer works.") % token.name)
    else:
        effects = [_("Every script or CI job that sends it is refused, and needs a new token.")]
        if token.last_used_at:
            effects.append(_("It was last used on %s.") % f"{token.last_used_at:%Y-%m-%d}")
        question = _("Revoke the token %s?") % token.name
        return preview(request, question, effects, _("Revoke"), reverse("tokens"))
    return redirect("tokens")


@for_admins
@require_POST
def take_over(request: HttpRequest, pk: int) -> HttpResponse:
    token, admin = get_object_or_404(Token, pk=pk), cast(User, request.user)
    with reporting_errors(request):
        hand_over(token, admin, admin)
        messages.success(request, _("The token %s is now yours.") % token.name)
    return back(request, "tokens")
