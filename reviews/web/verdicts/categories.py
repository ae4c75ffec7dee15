"""Correcting a finding's category, and taking that back."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.domain.findings.taxonomy import Category
from reviews.models import Finding
from reviews.queries.findings import find_finding
from reviews.services.verdicts import manual
from reviews.web.access import requires
from reviews.web.actions import actor_of, back, reporting_errors
from reviews.web.changes.undo import offer_action, offer_undo
from reviews.web.labels import label_of
from reviews.web.verdicts.wording import named


def correct(request: HttpRequest, finding: Finding) -> None:
    """Set the category that the form names, and say what came of it."""
    category = _category(request, "category")
    seen = request.POST.get("seen", "")
    before, is_set = manual.correct_category(finding, category, actor_of(request), seen)
    words = {
        "finding": named([finding]),
        "new": label_of(category),
        "old": label_of(before.category),
    }
    fields = {"id": finding.id, "category": str(category)}
    if not is_set:
        said = _(
            "Someone changed the category of %(finding)s to %(old)s after you opened the page, "
            "so it was not changed to %(new)s."
        )
        url = reverse("finding-decide")
        offer_action(request, said % words, _("Overrule"), url, seen=before.category, **fields)
    elif before.category_manual == category:
        messages.info(request, _("The category of %(finding)s is already %(new)s.") % words)
    else:
        said = _("Changed the category of %(finding)s from %(old)s to %(new)s.")
        origin = "inferred" if before.category_inferred else ""
        if before.category_manual:
            origin = "manual"
        url = reverse("finding-undo-category")
        offer_undo(request, said % words, url, was=before.category, origin=origin, **fields)


@requires(Role.MAINTAINER)
@require_POST
def undo(request: HttpRequest) -> HttpResponse:
    with reporting_errors(request):
        finding = find_finding(request.POST.get("id", ""))
        was, origin = _category(request, "was"), request.POST.get("origin")
        before = manual.Categorised(was, was if origin == "manual" else "", origin == "inferred")
        given, name = _category(request, "category"), named([finding])
        if manual.restore_category(finding, given, before, actor_of(request)):
            said = _("Undone: the category of %(finding)s is %(category)s again.")
            messages.success(request, said % {"finding": name, "category": label_of(was)})
        else:
            said = _(
                "Nothing was undone: the category of %(finding)s has since become %(category)s."
            )
            messages.info(request, said % {"finding": name, "category": label_of(finding.category)})
    return back(request, "findings")


def _category(request: HttpRequest, name: str) -> Category:
    if (word := request.POST.get(name, "")) not in list(Category):
        raise UserError(_("Choose a verdict or a category."))
    return Category(word)
