"""Jira tickets, with their reviews."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from reviews.domain.access import Role
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Delivery, Mention, Ticket
from reviews.queries.links.tickets import Projects, mentioned, reviews_of
from reviews.scoping import current
from reviews.services import outbox
from reviews.services.links import tickets
from reviews.web.access import maintainers_post, requires
from reviews.web.actions import actor_of, reporting_errors
from reviews.web.context import Scope
from reviews.web.history.findings import finding_or_404
from reviews.web.listing import PAGE_SIZE

Kind = Delivery.Kind


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    projects = Projects()
    if projects.knows(key := request.GET.get("key", "").strip().upper()):
        return redirect("ticket", key)
    page = Paginator(mentioned(Scope(request).repo), PAGE_SIZE).get_page(request.GET.get("page"))
    known = Ticket.objects.in_bulk([row["key"] for row in page])
    rows = [(row, known.get(row["key"])) for row in page]
    context = {"page": page, "rows": rows, "projects": projects.keys.projects, "unknown": key}
    return render(request, "reviews/links/tickets.html", context)


@maintainers_post
def detail(request: HttpRequest, key: str) -> HttpResponse:
    projects, key = Projects(), key.upper()
    if not projects.knows(key):
        raise Http404
    kinds = Kind.TICKET_READ, Kind.TICKET_LINK, Kind.TICKET_MOVE
    deliveries = Delivery.objects.filter(kind__in=kinds, subject=key)
    # What Jira says of a ticket is for the repositories that mention it.
    is_theirs = current.sees_everything() or Mention.objects.filter(key=key).exists()
    deliveries = deliveries if is_theirs else deliveries.none()
    if request.method == "POST":
        if not is_theirs:
            raise PermissionDenied(_("No repository that you maintain mentions this ticket."))
        tickets.keep_linked(key, projects)
        unsent = Q(kind=Kind.TICKET_LINK) | Q(state=Delivery.State.FAILED)
        outbox.again(deliveries.filter(unsent, connection__isnull=False))
        return redirect("ticket", key)
    reviews = reviews_of(key)
    context = {
        "key": key,
        "jira": projects.home_of(key),
        "jira_url": projects.url_of(key),
        "reading": tickets.refresh(key, projects) if is_theirs else None,
        "ticket": Ticket.objects.filter(key=key).first(),
        "reviews": reviews,
        "open_count": reviews.findings.filter(outcome=Outcome.OPEN).count(),
        "page": Paginator(reviews.findings, PAGE_SIZE).get_page(request.GET.get("page")),
        "deliveries": deliveries.exclude(kind=Kind.TICKET_READ),
        "is_waiting": deliveries.filter(state=Delivery.State.PENDING).exists(),
    }
    return render(request, "reviews/links/ticket.html", context)


@requires(Role.MAINTAINER)
@require_POST
def create(request: HttpRequest, finding_id: str) -> HttpResponse:
    finding = finding_or_404(finding_id)
    with reporting_errors(request):
        project = request.POST.get("project", "").upper()
        wish = tickets.request_ticket(finding, project, actor_of(request))
        if wish.result:
            messages.info(request, _("This finding has the ticket %s already.") % wish.result)
        elif project not in ("", chosen := wish.payload["project"]):
            messages.info(request, _("A ticket is already being created in %s.") % chosen)
    return redirect(finding)
