"""Make the calls that are queued in the outbox, and retry those that fail.

A worker may die after a call and before recording it, so each handler is safe to repeat.
"""

import logging
from collections.abc import Callable
from datetime import timedelta

from django.db import DatabaseError
from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.gateways.http import RateLimited, ServiceError
from reviews.models import Delivery
from reviews.services import outbox
from reviews.services.connections import own_fault, send_alert
from reviews.services.links import incidents, tickets

log = logging.getLogger(__name__)
Kind, State = Delivery.Kind, Delivery.State

LEASE = timedelta(minutes=10)
FIRST_PAUSE = timedelta(seconds=30)
LONGEST_PAUSE = timedelta(hours=4)
# With those pauses, about two days.
MAX_ATTEMPTS = 20

HANDLERS: dict[str, Callable[[Delivery], str | None]] = {
    Kind.TICKET_READ: tickets.read,
    Kind.TICKET_LINK: tickets.link,
    Kind.TICKET_MOVE: tickets.move,
    Kind.TICKET_CREATE: tickets.create,
    Kind.ERROR_READ: incidents.fetch,
    Kind.ERROR_ASK: incidents.fetch_for_viewer,
    Kind.ERROR_MATCH: incidents.match_stored,
    Kind.ERROR_LINK: incidents.link,
    Kind.ALERT: lambda delivery: send_alert(delivery.recipient, delivery.payload),
}


def deliver_due() -> None:
    """Make all due calls, one service after another. A server's worker uses threads instead."""
    down: set[int] = set()
    while owed := [pk for pk in outbox.recipients() if pk not in down]:
        down.update(pk for pk in owed if not deliver_to(pk))


def deliver_to(connection_id: int) -> bool:
    """Make the calls that are due to one service, in order. False if it seems to be down."""
    while delivery := outbox.due().filter(connection=connection_id).first():
        if not _attempt(delivery):
            return False
    return True


def _attempt(delivery: Delivery) -> bool:
    """Claim one delivery, run it and record the result. Return False if the service seems down."""
    now, attempts = timezone.now(), delivery.attempts + 1
    row = Delivery.objects.filter(pk=delivery.pk, state=State.PENDING)
    if not row.filter(due_at=delivery.due_at).update(due_at=now + LEASE, attempts=attempts):
        return True
    # If the row is queued again during this attempt, `held` no longer matches it, so it stays due.
    held = row.filter(due_at=now + LEASE)
    try:
        result = HANDLERS[delivery.kind](delivery)
    except RateLimited as error:
        held.update(error=str(error), due_at=max(error.until, now + FIRST_PAUSE))
        return False
    except UserError as error:
        is_passing = isinstance(error, ServiceError) and error.is_passing
        state = State.PENDING if is_passing and attempts < MAX_ATTEMPTS else State.FAILED
        pause = min(FIRST_PAUSE * 2 ** min(attempts - 1, MAX_ATTEMPTS), LONGEST_PAUSE)
        held.update(state=state, error=str(error), due_at=timezone.now() + pause)
        return not is_passing or isinstance(error, tickets.NotFoundYet)
    except DatabaseError:
        raise
    except Exception as error:
        log.exception("The delivery %s failed", delivery.pk)
        held.update(state=State.FAILED, error=own_fault(error))
    else:
        held.update(state=State.DONE, error="", result=result or "", due_at=timezone.now())
    return True
