"""Queue calls to Jira, and make them.

`refresh`, `keep_linked`, `move_approved` and `request_ticket` queue a delivery. A worker then calls
`read`, `link`, `move` or `create`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.links.tickets import Keys
from reviews.gateways.http import ServiceError
from reviews.gateways.trackers.jira import Issue, Jira
from reviews.models import Commit, Delivery, Finding, Mention, Ticket
from reviews.queries.links.tickets import Projects, reviews_of
from reviews.scoping import current
from reviews.services import audit, outbox
from reviews.services.connections import calling_jira
from reviews.services.locks import lock_rows

Kind, State = Delivery.Kind, Delivery.State
FRESH_FOR = timedelta(minutes=5)
MAX_TEXT_CHARS = 10_000
# Atlassian says that a new ticket takes from seconds to minutes to show in a search.
SEARCH_LAG = timedelta(minutes=5)


class NotFoundYet(ServiceError):
    """Jira may have created the ticket, but its search does not show one yet. Retry later."""

    def __init__(self) -> None:
        super().__init__(
            "Jira did not say whether it created the ticket. To avoid making two, ocr-web "
            "searches for it for five minutes before it asks again."
        )


def refresh(key: str, projects: Projects) -> Delivery | None:
    """Queue a fetch of a ticket's summary and status, unless they were fetched recently."""
    if not (jira := projects.home_of(key)) or not jira.sealed_secret:
        return None
    delivery = outbox.once(jira, Kind.TICKET_READ, key)
    if delivery.state != State.PENDING and delivery.due_at < timezone.now() - FRESH_FOR:
        outbox.again(Delivery.objects.filter(pk=delivery.pk))
        delivery.refresh_from_db()
    return delivery


@current.everything()
def keep_linked(key: str, projects: Projects) -> None:
    """Queue an update of the ticket's link to ocr-web.

    A ticket has only one link, so it counts the findings of every repository, whoever calls this.
    """
    if (jira := projects.home_of(key)) and jira.sealed_secret:
        reviews, url = reviews_of(key), settings.LINK_URL + reverse("ticket", args=[key])
        said = {
            "url": url,
            "summary": reviews.summary(),
            "is_resolved": reviews.status == "approved",
        }
        outbox.latest(jira, Kind.TICKET_LINK, key, said)


def move_approved(commit: Commit, projects: Projects) -> None:
    """Queue a move for the tickets in an approved commit's subject, or else in its body."""
    for key in projects.keys.within(commit.subject) or projects.keys.within(commit.body):
        jira = projects.home_of(key)
        if not jira or not jira.sealed_secret or not (status := jira.options["approved_status"]):
            continue
        moved = Delivery.objects.filter(kind=Kind.TICKET_MOVE, subject=key, state=State.DONE)
        is_recent = commit.committed_at >= datetime.fromisoformat(jira.options["moving_since"])
        if is_recent and not moved.exists():
            state = State.DRY_RUN if jira.options["dry_run"] else State.PENDING
            wish = {"status": status, "commit": commit.sha}
            delivery = outbox.once(jira, Kind.TICKET_MOVE, key, payload=wish, state=state)
            if (delivery.state, state) == (State.DRY_RUN, State.PENDING):
                outbox.again(Delivery.objects.filter(pk=delivery.pk), payload=wish)


@transaction.atomic
def request_ticket(finding: Finding, project: str, actor: str) -> Delivery:
    """Queue the creation of a ticket for a finding. A finding never gets a second ticket.

    A creation that failed is tried again, in another project if one is named.
    """
    lock_rows(finding.repo)
    known = finding.deliveries.filter(kind=Kind.TICKET_CREATE).order_by("-result").first()
    if known and known.state != State.FAILED:
        return known
    writable, tried = Projects().writable(), known.payload["project"] if known else ""
    project = project.upper() or (tried if tried in writable else next(iter(writable), ""))
    if project not in writable:
        raise UserError(_("No Jira connection with a token has that project."))
    if known and known.unanswered_at and tried in writable and project != tried:
        said = _("Jira may have created the ticket in %s already. Try that project again first.")
        raise UserError(said % tried)
    audit.log(actor, "ticket.create", finding.id, finding.repo)
    wish = {"payload": {"project": project}, "finding": finding}
    if not known:
        return outbox.once(writable[project], Kind.TICKET_CREATE, finding.id, **wish)
    outbox.again(finding.deliveries.filter(pk=known.pk), connection=writable[project], **wish)
    known.refresh_from_db()
    return known


def read(delivery: Delivery) -> None:
    with calling_jira(delivery.recipient, may_be_missing=True) as jira:
        _read(jira, delivery.subject)


def link(delivery: Delivery) -> None:
    with calling_jira(delivery.recipient) as jira:
        jira.link(delivery.subject, **delivery.payload)
        _read(jira, delivery.subject)


def move(delivery: Delivery) -> str:
    """Move a ticket. Its old status is saved first, so that a retry can tell if it has moved."""
    key, wanted = delivery.subject, delivery.payload["status"]
    with calling_jira(delivery.recipient) as jira:
        status = _read(jira, key).status
        if (
            status.casefold() != wanted.casefold()
            and delivery.payload.get("from", status) == status
        ):
            noted = delivery.payload | {"from": status}
            Delivery.objects.filter(pk=delivery.pk).update(payload=noted)
            jira.move(key, wanted)
            status = _read(jira, key).status
    return status


def create(delivery: Delivery) -> str:
    """Create a ticket. A unique word in its description lets a retry find it again."""
    finding, project = delivery.finding, delivery.payload["project"]
    assert finding
    mark, url = f"ocrweb{delivery.subject}", settings.LINK_URL + finding.get_absolute_url()
    said = (text[:MAX_TEXT_CHARS] for text in (finding.message, finding.suggestion))
    paragraphs = [*said, f"{finding.repo} {finding.place}", url, f"Reference: {mark}"]
    kind = delivery.recipient.options["issue_type"] or "Task"
    with calling_jira(delivery.recipient) as jira:
        key = jira.marked(project, mark)
        if not key and not _may_still_appear(delivery):
            with _in_doubt_unless_refused(delivery):
                key = jira.create(project, kind, finding.title, paragraphs)
        if key and not Keys([project, *Projects().keys.projects]).pattern.fullmatch(key):
            raise jira.unexpected()
    if not key:
        raise NotFoundYet
    with transaction.atomic():
        done = {"result": key, "state": State.DONE, "error": "", "unanswered_at": None}
        Delivery.objects.filter(pk=delivery.pk).update(**done, due_at=timezone.now())
        where = {"key": key, "place": Mention.Place.CREATED, "ref": finding.id}
        finding.repo.mentions.get_or_create(**where, defaults={"at": timezone.now()})
        keep_linked(key, Projects())
    return key


def _may_still_appear(delivery: Delivery) -> bool:
    return bool(delivery.unanswered_at and timezone.now() - delivery.unanswered_at < SEARCH_LAG)


@contextmanager
def _in_doubt_unless_refused(delivery: Delivery) -> Iterator[None]:
    """Record that a ticket may exist before calling Jira, in case the response is lost.

    The record is cleared if Jira clearly refuses.
    """
    row = Delivery.objects.filter(pk=delivery.pk)
    if not row.filter(unanswered_at=delivery.unanswered_at).update(unanswered_at=timezone.now()):
        raise NotFoundYet
    try:
        yield
    except ServiceError as error:
        row.update(unanswered_at=None if error.is_refusal else timezone.now())
        raise


def _read(jira: Jira, key: str) -> Issue:
    issue = Issue(*map(storable, jira.issue(key)))
    Ticket.objects.update_or_create(
        key=key, defaults={**issue._asdict(), "read_at": timezone.now()}
    )
    return issue
