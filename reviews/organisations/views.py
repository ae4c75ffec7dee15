"""An organisation's page: the filter beside what it would add."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.domain.findings.identity import digest
from reviews.models import Connection, Organisation
from reviews.organisations import following, wording
from reviews.organisations.choices import Choices
from reviews.organisations.forms import ChoicesForm
from reviews.organisations.plan import Entry, Outcome
from reviews.services.connections import FORGES
from reviews.web.access import requires
from reviews.web.actions import actor_of
from reviews.web.changes.preview import preview

_shows_then_acts = require_http_methods(["GET", "HEAD", "POST"])


def _organisation(request: HttpRequest, pk: int) -> Organisation:
    connection = get_object_or_404(Connection, pk=pk, kind__in=FORGES)
    return following.organisation_of(connection, request.GET.get("org", ""))


@requires(Role.ADMIN)
@_shows_then_acts
def page(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        organisation = _organisation(request, pk)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("connection", pk)
    is_sent = request.method == "POST"
    form = ChoicesForm(
        request.POST if is_sent else None, organisation.choices, organisation.connection.kind
    )
    context: dict[str, Any] = {"organisation": organisation, "form": form}
    try:
        if not is_sent or form.is_valid():
            choices = form.chosen() if is_sent else organisation.choices
            projects = following.projects_of(organisation)
            plan = following.preview(organisation, choices, projects)
            context |= _shown(choices, plan) | {"doubt": wording.doubt(organisation, plan)}
            # What is saved is what was shown, so a change since then is previewed first.
            if request.POST.get("agreed") == context["agreement"]:
                done = following.follow(organisation, choices, projects, actor_of(request))
                totals = wording.totals(done, is_done=True)
                messages.success(request, f"{organisation}: {totals} {context['who_sees']}")
                return redirect("connection", pk)
            context["has_changed"] = "agreed" in request.POST
    except UserError as error:
        context["error"] = str(error)
    return render(request, "reviews/connections/organisation.html", context)


def _shown(choices: Choices, plan: Sequence[Entry]) -> dict[str, Any]:
    changes = [(e.project.project, e.name, e.is_restricted) for e in plan if e.changes_something]
    groups = [
        (_("To add"), [entry for entry in plan if entry.outcome == Outcome.ADD]),
        (_("Here already"), [entry for entry in plan if entry.repo]),
        (_("Left out"), [entry for entry in plan if entry.outcome == Outcome.LEFT_OUT]),
    ]
    return {
        "groups": [(title, entries) for title, entries in groups if entries],
        "totals": wording.totals(plan, is_done=False),
        "who_sees": wording.who_sees(choices),
        "agreement": digest(_canonical(choices), changes),
    }


def _canonical(choices: Choices) -> str:
    return repr(vars(choices) | {"access": str(choices.access)})


@requires(Role.ADMIN)
@_shows_then_acts
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    name = request.GET.get("org", "")
    found = Organisation.objects.filter(connection=pk, name__iexact=name).first()
    if not found:
        raise Http404
    if request.method == "POST":
        following.stop(found, actor_of(request))
        messages.success(request, _("%s is no longer followed. Its repositories stay.") % found)
        return redirect("connection", pk)
    effects = [
        _("New repositories are no longer added, and its filter is deleted."),
        _("The repositories that are here stay, and go on being synced."),
    ]
    question, back = _("Stop following %s?") % found, found.get_absolute_url()
    return preview(request, question, effects, _("Stop following"), back)
