"""The Scorecard page, its downloads, and the form for a price."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.queries.findings import FindingFilter
from reviews.scoping import current
from reviews.scorecard import exports, prices
from reviews.scorecard.card import scorecard_asked
from reviews.scorecard.models import Price
from reviews.scorecard.reading import NARROWING
from reviews.scorecard.tables import MOST_LISTED
from reviews.web.access import requires
from reviews.web.actions import actor_of, back, public_url, scoped_repository, url_for
from reviews.web.changes.edits import EditForm
from reviews.web.listing import filter_context

PAGE = "reviews/scorecard/page.html"
OFFERED = "category", "severity", "placement", "path"
DOWNLOADS = {"html": ("text/html", "html"), "markdown": ("text/markdown", "md")}


class PriceForm(prices.Terms, EditForm):
    """The form for a price on the web, which also detects another person's edit."""


@never_cache
@require_safe
def page(request: HttpRequest) -> HttpResponse:
    try:
        card = scorecard_asked(request.GET)
    except UserError as error:
        return render(request, PAGE, {"error": error}, status=400)
    if (name := request.GET.get("format", "")) in DOWNLOADS:
        kind, suffix = DOWNLOADS[name]
        written = exports.FORMATS[name](card, public_url(request, ""))
        headers = {"Content-Disposition": f'attachment; filename="scorecard.{suffix}"'}
        return HttpResponse(written, f"{kind}; charset=utf-8", headers=headers)
    filters = FindingFilter(request.GET)
    # The others do not narrow a scorecard, so they get no chip.
    filters.filters = {name: filters.filters[name] for name in NARROWING}
    context = {
        "listed": card.entries[:MOST_LISTED],
        "kept": [(k, v) for k, values in request.GET.lists() if k in NARROWING for v in values],
        "undated": card.window.selection.filters.undated_left_out(),
    }
    context |= exports.context_of(card) | filter_context(request, filters, *OFFERED)
    return render(request, PAGE, context)


@requires(Role.MAINTAINER)
@require_http_methods(["GET", "HEAD", "POST"])
def price(request: HttpRequest) -> HttpResponse:
    if not (reviewer := storable(request.GET.get("reviewer", ""))):
        return redirect("scorecard")
    if not (repo := scoped_repository(request)):
        current.demand_everything()
    stored = Price.objects.filter(reviewer=reviewer, repo=repo).first()
    initial = {"per": Price.Per.MONTH.value}
    if stored:
        amount = stored.figure.replace(",", "")
        initial = {"amount": amount, "currency": stored.currency, "per": stored.per}
    form = PriceForm(request.POST if request.method == "POST" else None, initial=initial)
    if "remove" in request.POST:
        is_removed = prices.remove_price(reviewer, repo, actor_of(request))
        messages.info(request, _("The price was removed.") if is_removed else _("Nothing changed."))
        return back(request, url_for("scorecard", repo))
    if form.is_valid():
        try:
            prices.set_price(reviewer, repo, actor_of(request), **form.cleaned_data)
            messages.success(request, _("The price of %s was saved.") % reviewer)
            return back(request, url_for("scorecard", repo))
        except UserError as error:
            form.add_error(None, str(error))
    context = {"form": form, "reviewer": reviewer, "repo": repo, "stored": stored}
    return render(request, "reviews/scorecard/price.html", context)


urlpatterns = [
    path("scorecard", page, name="scorecard"),
    path("scorecard/price", price, name="scorecard-price"),
]
