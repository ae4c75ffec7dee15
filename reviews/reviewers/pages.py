"""The Reviewers page, and the form for one login."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_safe

from reviews.domain.access import Role, grant_of
from reviews.domain.errors import UserError
from reviews.domain.findings.accounts import account_key
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.limits import MAX_NAME_CHARS
from reviews.models import Reviewer
from reviews.reviewers import changes
from reviews.reviewers.listing import Account, accounts
from reviews.scoping import current
from reviews.web.access import requires
from reviews.web.actions import actor_of, scoped_repository
from reviews.web.changes.edits import EditForm
from reviews.web.listing import PAGE_SIZE


class ReviewerForm(EditForm):
    kind = forms.TypedChoiceField(
        label=_("Kind"),
        coerce=ReviewerKind,
        widget=forms.RadioSelect,
        choices=[
            ("ai", _("An AI reviewer. Its findings are in the default rates.")),
            ("tool", _("A linter or another plain tool.")),
            ("human", _("A person. Their comments are never merged or filtered.")),
        ],
    )
    name = forms.CharField(
        label=_("Name"),
        max_length=MAX_NAME_CHARS,
        required=False,
        help_text=_(
            "Lists, rates and policies use this name. Give two logins the same name to count them "
            "as one reviewer, or leave it empty to keep the name that the source gives."
        ),
    )


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    everyone, find = accounts(scoped_repository(request)), request.GET.get("find", "").strip()
    shown = [one for one in everyone if find.casefold() in f"{one.login} {one.name}".casefold()]
    context = {
        "page": Paginator(shown, PAGE_SIZE).get_page(request.GET.get("page")),
        "find": find,
        "logins": len(everyone),
        "kinds": {str(kind): sum(one.kind == kind for one in everyone) for kind in ReviewerKind},
        "may_correct": grant_of(request.user).repos(Role.MAINTAINER) is None,
        "is_updating": bool(changes.waiting_repositories()),
    }
    return render(request, "reviews/reviewers/list.html", context)


@requires(Role.MAINTAINER)
@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest) -> HttpResponse:
    current.demand_everything()
    if not (login := request.GET.get("login")):
        return redirect("reviewers")
    key = account_key(login)
    if not (account := next((one for one in accounts() if account_key(one.login) == key), None)):
        raise Http404
    stated = Reviewer.objects.filter(key=key).first()
    initial = {"kind": account.kind, "name": stated.name if stated else ""}
    form = ReviewerForm(request.POST if request.method == "POST" else None, initial=initial)
    if "reset" in request.POST:
        return _done(request, account, changes.reset_reviewer(account.login, actor_of(request)))
    if form.is_valid():
        try:
            said = form.cleaned_data["kind"], form.cleaned_data["name"]
            is_changed = changes.set_reviewer(account.login, *said, actor_of(request))
            return _done(request, account, is_changed)
        except UserError as error:
            form.add_error("name", str(error))
    return render(request, "reviews/reviewers/edit.html", {"account": account, "form": form})


def _done(request: HttpRequest, account: Account, is_changed: bool) -> HttpResponse:
    if not is_changed:
        messages.info(request, gettext("Nothing changed."))
    elif changes.apply_soon(account.login):
        said = gettext("Saved. The earlier findings of %s were updated too.")
        messages.success(request, said % account.login)
    else:
        said = gettext("Saved. The earlier findings of %s are being updated in the background.")
        messages.success(request, said % account.login)
    return redirect("reviewers")


urlpatterns = [
    path("reviewers", index, name="reviewers"),
    path("reviewers/edit", edit, name="reviewer"),
]
