"""The Judge page."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from reviews.domain.outcomes.rates import DECIDED
from reviews.judge import wording
from reviews.judge.agreement import agreement_in
from reviews.judge.checking import SAMPLE_SIZE
from reviews.web.actions import scoped_repository
from reviews.web.listing import PAGE_SIZE


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    found = agreement_in(scoped_repository(request))
    context = {
        "found": found,
        "conclusion": wording.conclusion(found),
        "details": wording.details(found),
        "scores": [
            (_("The judge"), found.judge),
            (_("The judge, where the readers gave no verdict"), found.judge_where_unsure),
            (_("The built-in readers"), found.readers),
        ],
        "outcomes": DECIDED,
        "page": Paginator(found.disagreements, PAGE_SIZE).get_page(request.GET.get("page")),
        "sample_size": SAMPLE_SIZE,
    }
    return render(request, "reviews/judge/page.html", context)


urlpatterns = [path("judge", index, name="judge")]
