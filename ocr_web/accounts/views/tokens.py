"""The admin's page of API tokens."""

from typing import cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from ocr_web.accounts.forms import TokenForm
from ocr_web.accounts.models import Token, User
from ocr_web.accounts.tokens import create_token, hand_over, revoke_token, stopped_ci_tokens
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.web.access import requires
from reviews.web.actions import back, reporting_errors
from reviews.web.changes.preview import preview


@requires(Role.ADMIN)
@never_cache
def index(request: HttpRequest) -> HttpResponse:
    data = request.POST if request.method == "POST" else None
    form, secret = TokenForm(data, initial={"repo": request.GET.get("repo")}), ""
    if form.is_valid():
        try:
            name, days = form.cleaned_data["name"], form.cleaned_data["days"]
            secret = create_token(name, form.scope(), cast(User, request.user), days)
        except UserError as error:
            form.add_error("name", str(error))
        else:
            form = TokenForm()
    tokens = Token.objects.select_related("repo", "created_by")
    context = {"form": form, "secret": secret, "tokens": tokens, "stopped": stopped_ci_tokens()}
    return render(request, "accounts/tokens.html", context)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    token = Token.objects.filter(pk=pk).first()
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


@requires(Role.ADMIN)
@require_POST
def take_over(request: HttpRequest, pk: int) -> HttpResponse:
    token, admin = get_object_or_404(Token, pk=pk), cast(User, request.user)
    with reporting_errors(request):
        hand_over(token, admin, admin)
        messages.success(request, _("The token %s is now yours.") % token.name)
    return back(request, "tokens")
