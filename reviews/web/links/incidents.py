"""The Errors pages, which show whether a review had warned of a production error."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from reviews.domain.access import Role, grant_of
from reviews.domain.errors import UserError
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.formats import sentry
from reviews.models import Delivery, Incident, Lead
from reviews.queries.links.incidents import caveats, commits_naming, incidents_in, leads_of, why
from reviews.scoping import current
from reviews.services.links import asking, incidents
from reviews.web.access import requires
from reviews.web.actions import actor_of, reporting_errors
from reviews.web.changes.preview import preview
from reviews.web.changes.repeats import repeatable
from reviews.web.context import Scope
from reviews.web.labels import label_of
from reviews.web.listing import PAGE_SIZE

Kind = Delivery.Kind
_LOOK_UPS, _LOOK_UPS_KEPT = "error_look_ups", 20


@repeatable
def index(request: HttpRequest) -> HttpResponse:
    """List errors, and look up a pasted one.

    Viewers may ask too, but nothing is stored for them.
    """
    pasted, refusal = request.POST.get("error", ""), ""
    if request.method == "POST":
        try:
            found = _ask(request, pasted)
        except UserError as error:
            refusal = str(error)
        else:
            if isinstance(found, Delivery):
                asked = [*request.session.get(_LOOK_UPS, ()), found.pk]
                request.session[_LOOK_UPS] = asked[-_LOOK_UPS_KEPT:]
                return redirect("incident-wait", found.pk)
            return _lead_to(request, found)
    flagged = request.GET.get("flagged", "")
    kinds = [kind for kind in ReviewerKind if flagged and kind == request.GET.get("kind")]
    rows = incidents_in(Scope(request).parameters | {"flagged": flagged}, kinds)
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "pasted": pasted,
        "refusal": refusal,
        "kinds": kinds,
        "flagged_count": rows.filter(Q(was_flagged=True)).count(),
    }
    return render(request, "reviews/links/incidents.html", context)


def _ask(request: HttpRequest, pasted: str) -> Incident | Delivery:
    grant = grant_of(request.user)
    if not pasted.lstrip().startswith(("{", "```")):
        return asking.about_reference(sentry.read_reference(pasted), grant)
    event = sentry.read_event(sentry.parse(pasted.encode(errors="replace")))
    return asking.about_event(event, grant)


def _lead_to(request: HttpRequest, incident: Incident) -> HttpResponse:
    """Redirect to a stored error. One that is not stored has no URL, so it is rendered here."""
    return redirect(incident) if incident.is_stored else _show(request, incident)


@require_safe
def wait(request: HttpRequest, pk: int) -> HttpResponse:
    """Show a waiting page while a worker calls Sentry, and then go on to the error."""
    # A look-up belongs to no repository yet, so it is only for the person who asked.
    if not (current.sees_everything() or pk in request.session.get(_LOOK_UPS, ())):
        raise Http404
    delivery = get_object_or_404(Delivery, pk=pk, kind__in=[Kind.ERROR_READ, Kind.ERROR_ASK])
    if delivery.state != Delivery.State.DONE:
        context = {"delivery": delivery, "reference": incidents.reference_of(delivery)}
        return render(request, "reviews/links/waiting.html", context)
    if "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Refresh": "true"})
    with reporting_errors(request):
        if not (incident := asking.answer_to(delivery, grant_of(request.user))):
            raise Http404
        return _lead_to(request, incident)
    return redirect("incidents")


@repeatable
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    incident = get_object_or_404(Incident, pk=pk)
    if request.method == "POST":
        return _lead_to(request, asking.again(incident, grant_of(request.user)))
    return _show(request, incident)


def _show(request: HttpRequest, incident: Incident) -> HttpResponse:
    leads = leads_of(incident)
    links = Delivery.objects.filter(kind=Kind.ERROR_LINK, subject=incident.issue_id)
    context = {
        "incident": incident,
        "caveats": caveats(incident),
        "best": next((lead for lead in leads if lead.is_standing), None),
        "leads": [(lead, lead.finding, why(lead)) for lead in leads],
        "commits": commits_naming(incident.event_id),
        # An answer that is not stored may be about an issue that belongs to a hidden repository.
        "link": links.last() if incident.pk or current.sees_everything() else None,
    }
    return render(request, "reviews/links/incident.html", context)


@requires(Role.MAINTAINER)
@require_POST
@transaction.atomic
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    """Confirm, dismiss or reset a match, unless a colleague changed it after the page loaded."""
    lead = get_object_or_404(Lead.objects.select_for_update(), pk=pk)
    state = request.POST.get("state", "")
    if state in Lead.State.values and state != lead.state:
        if request.POST.get("was", lead.state) == lead.state:
            incidents.decide(lead, Lead.State(state), actor_of(request))
        else:
            said = _(
                "Someone changed the match with “%(title)s” after you opened the page, so your "
                "choice was not recorded. It is now: %(state)s."
            )
            now = {"title": lead.finding.title, "state": label_of(lead.state)}
            messages.warning(request, said % now)
    return redirect(lead.incident)


@requires(Role.MAINTAINER)
@require_http_methods(["GET", "HEAD", "POST"])
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    current.demand_everything()
    incident = get_object_or_404(Incident, pk=pk)
    named = {"name": str(incident)}
    if request.method == "POST":
        incidents.remove(incident, actor_of(request))
        messages.success(request, _("The error “%(name)s” was deleted.") % named)
        return redirect("incidents")
    effects = [_("The error and its matches are deleted here. The findings stay.")]
    if decided := incident.leads.exclude(state=Lead.State.PROPOSED).count():
        lost = ngettext(
            "%d match that someone confirmed or dismissed is lost.",
            "%d matches that someone confirmed or dismissed are lost.",
            decided,
        )
        effects.append(lost % decided)
    effects.append(_("Nothing changes in Sentry. A link from there to this page stops working."))
    question = _("Delete the error “%(name)s”?") % named
    return preview(request, question, effects, _("Delete"), incident.get_absolute_url())
