"""The outbox: a queue of calls to Jira, Sentry and alert webhooks.

A worker makes the calls through `links.deliver`, so a page never waits for another service.
"""

from datetime import timedelta
from html import escape
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviews.domain.findings.identity import short_id
from reviews.models import Connection, Delivery, Repository
from reviews.models.bulk import chunks
from reviews.services import jobs

Kind, State = Delivery.Kind, Delivery.State
KEPT_FOR = timedelta(days=7)
# Read-only calls. The page that queued one shows its result.
LOOK_UPS = Kind.TICKET_READ, Kind.ERROR_READ, Kind.ERROR_ASK
# Once done, these are the record that a ticket was created or moved, or an issue linked.
_LASTING = Kind.TICKET_CREATE, Kind.TICKET_MOVE, Kind.ERROR_LINK


def once(connection: Connection, kind: Delivery.Kind, subject: str, **fields: Any) -> Delivery:
    """Queue one call to another service. Safe to call twice."""
    delivery, is_new = connection.deliveries.get_or_create(
        kind=kind, subject=subject, defaults=fields
    )
    if is_new:
        transaction.on_commit(jobs.wake_worker)
    return delivery


def latest(
    connection: Connection, kind: Delivery.Kind, subject: str, payload: dict[str, Any]
) -> Delivery:
    """Queue a call whose payload replaces any earlier one.

    An unchanged payload is not sent again.
    """
    delivery = once(connection, kind, subject, payload=payload)
    if delivery.payload != payload:
        again(Delivery.objects.filter(pk=delivery.pk), payload=payload)
    return delivery


def again(deliveries: QuerySet[Delivery], **fields: Any) -> None:
    """Queue these calls again, as if they had never been tried."""
    anew = {"state": State.PENDING, "attempts": 0, "due_at": timezone.now(), "error": ""}
    if deliveries.update(**anew | fields):
        transaction.on_commit(jobs.wake_worker)


def due() -> QuerySet[Delivery]:
    """Return the calls that should be made now, oldest first."""
    now = timezone.now()
    # One that was never tried is due even if the clock has been set back since it was queued.
    is_due = Q(due_at__lte=now) | Q(attempts=0)
    waiting = Delivery.objects.filter(is_due, state=State.PENDING, connection__isnull=False)
    return waiting.exclude(connection__blocked_until__gt=now).order_by("due_at", "id")


def recipients() -> list[int]:
    """The ids of the connections to which a call is due."""
    return list(due().order_by("connection_id").values_list("connection_id", flat=True).distinct())


def undelivered() -> QuerySet[Delivery]:
    """Return the calls that are pending or have failed, apart from those that only read."""
    owed = Delivery.objects.exclude(state=State.DONE).exclude(kind__in=LOOK_UPS)
    return owed.filter(connection__isnull=False)


def given_up() -> QuerySet[Delivery]:
    """Return the calls that failed and will not be retried."""
    return undelivered().filter(state=State.FAILED)


@transaction.atomic
def discard(deliveries: QuerySet[Delivery]) -> None:
    """Cancel these calls.

    A row is kept only if it records what the service did or may have done.
    """
    in_doubt = Q(unanswered_at__isnull=False)
    deliveries.exclude(Q(kind__in=_LASTING, state=State.DONE) | in_doubt).delete()
    said = "Jira never said whether it created the ticket. Asking again looks for it first."
    deliveries.filter(in_doubt).update(state=State.FAILED, error=said, connection=None)


def alert(
    event: str, about: object, detail: str, repo: Repository | None = None, once_for: str = ""
) -> None:
    """Queue an alert for the admins' webhooks, at most once a day for each event and subject.

    With `once_for`, it is sent once for that key instead, until `prune` deletes the delivery.
    """
    subject = short_id(event, about, once_for or timezone.now().date())
    # Slack and its like read `<!channel>` in `text` as markup.
    text = escape(f"ocr-web: {event.replace('_', ' ')}: {about}. {detail}", quote=False)
    payload = {"event": event, "about": str(about), "detail": detail, "text": text}
    for connection in Connection.objects.filter(kind=Connection.Kind.ALERTS):
        if not connection.options.get("digests_only"):
            once(connection, Kind.ALERT, subject, payload=payload, repo=repo)


def prune() -> None:
    """Delete old alerts and lookups. Rows that record a change at a service are kept."""
    passing = Kind.ALERT, Kind.ERROR_MATCH, *LOOK_UPS
    old = Delivery.objects.filter(kind__in=passing, due_at__lt=timezone.now() - KEPT_FOR)
    old = old.exclude(state=State.PENDING)
    # Each batch asks again, because a row may be queued anew while the others are deleted.
    for some in chunks(list(old.values_list("pk", flat=True))):
        old.filter(pk__in=some).delete()
