"""Each repository's moderation, and the list of what it did."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Repository
from reviews.moderation.models import Act, Mode
from reviews.moderation.reach import has_a_way
from reviews.moderation.web.reading import ActFilter, Standing, acts_of, repositories_named
from reviews.web.actions import scoped_repository
from reviews.web.context import Scope
from reviews.web.labels import label_of
from reviews.web.listing import PAGE_SIZE

LATEST = 10


# These pages are never cached, so that Back shows the state after a switch or an undo.
@never_cache
@require_safe
def index(request: HttpRequest) -> HttpResponse:
    names = Scope(request).names
    if len(names) != 1:
        return _choice(request, names)
    repo = get_object_or_404(Repository, name=names[0])
    context = {
        "repo": repo,
        "standing": Standing.of(repo),
        "has_a_way": has_a_way(repo),
        "modes": Mode.choices[::-1],
        "acts": acts_of(repo)[:LATEST],
    }
    return render(request, "reviews/moderation/page.html", context)


def _choice(request: HttpRequest, names: list[str]) -> HttpResponse:
    rows = repositories_named(names)
    context = {
        "rows": rows,
        "switched_on": sum(row.mode == Mode.ON for row in rows),
        "in_dry_run": sum(row.mode == Mode.DRY_RUN for row in rows),
    }
    return render(request, "reviews/moderation/choose.html", context)


@never_cache
@require_safe
def acts(request: HttpRequest) -> HttpResponse:
    if not (repo := scoped_repository(request)):
        return index(request)
    chosen = ActFilter(request.GET, acts_of(repo))
    if not chosen.is_valid():
        raise Http404
    reviewers = repo.acts.order_by("reviewer").values_list("reviewer", "reviewer")
    context = {
        "repo": repo,
        "page": Paginator(chosen.qs, PAGE_SIZE).get_page(request.GET.get("page")),
        "folded": chosen.qs.filter(state=Act.State.FOLDED).count(),
        "given": chosen.form.cleaned_data,
        "rules": repo.acts.order_by("rule").values_list("rule_id", "rule").distinct(),
        "reviewers": reviewers.distinct(),
        "states": Act.State.choices,
        "outcomes": [(outcome, label_of(outcome)) for outcome in Outcome],
    }
    return render(request, "reviews/moderation/acts.html", context)
