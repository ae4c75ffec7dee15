"""The page that lists the findings behind a figure in a digest."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from ocr_web.digests.content import queries
from ocr_web.digests.periods import Span
from ocr_web.digests.web.forms import SpanForm

PER_PAGE = 50
LISTS = {
    "unfixed": (gettext_lazy("Serious findings merged unfixed"), queries.merged_unfixed),
    "raised": (gettext_lazy("Findings raised"), queries.raised),
    "decided": (gettext_lazy("Findings that got a verdict"), queries.decided),
}


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    form, which = SpanForm(request.GET), request.GET.get("show", "")
    if which not in LISTS or not form.is_valid():
        raise Http404(_("This link from a digest is incomplete."))
    (title, select), span = LISTS[which], Span(**form.cleaned_data)
    rows = select(span).select_related("repo").order_by("-first_seen", "id")
    if names := set(request.GET.getlist("repo")) - {""}:
        rows = rows.filter(repo__name__in=names)
    found = Paginator(rows, PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "digests/findings.html", {"title": title, "span": span, "page": found})
