"""Send each due digest once, and retry failures. The `Mailing` table records the progress."""

import logging
from collections.abc import Iterator
from datetime import timedelta

from django.db import DatabaseError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from filelock import Timeout

from ocr_web.digests.channels import chat, mail
from ocr_web.digests.channels.errors import Answer, NotSent
from ocr_web.digests.content.composing import compose
from ocr_web.digests.content.records import Digest
from ocr_web.digests.models import Mailing, Subscription
from ocr_web.digests.periods import Frequency, Span
from ocr_web.digests.reach import Stopped
from reviews.domain.findings.identity import digest as hashed
from reviews.services.connections import own_fault
from reviews.services.links.deliver import FIRST_PAUSE
from reviews.services.locks import digests_lock

log = logging.getLogger(__name__)
State = Mailing.State

LONGEST_PAUSE = timedelta(hours=1)
# An attempt that got no answer may have arrived, so this is the most copies that anyone gets.
MOST_UNANSWERED = 2
# A serious finding that is learnt of later than this is in no digest.
LATENESS = timedelta(days=14)
KEPT_FOR = timedelta(days=90)

Route = int | None
"""A chat channel's id, or None for the mail server."""


def routes_with_work(at_once: bool = False) -> set[Route]:
    """Return the routes that have a digest to send. `at_once` includes those waiting to retry."""
    waiting = _due(at_once).values_list("subscription__channel", flat=True)
    return {*waiting, *_owed().values_list("channel", flat=True)}


def work_off(route: Route, at_once: bool = False, may_wait: bool = False) -> Iterator[Mailing]:
    """Try to send each due digest on this route, and yield its `Mailing` after the attempt.

    `at_once` skips the delay before a retry. A lock allows one sender for each route, across all
    workers and commands. If another sender has it, this yields nothing, unless `may_wait` is set.
    """
    try:
        with digests_lock(route, may_wait):
            for subscription in _owed().filter(channel=route):
                _queue(subscription)
            waiting = _due(at_once).filter(subscription__channel=route)
            for pk in list(waiting.values_list("pk", flat=True)):
                # Read only now, because those before it may have taken long.
                if mailing := waiting.select_related("subscription").filter(pk=pk).first():
                    with translation.override(mailing.subscription.language):
                        _attempt(mailing)
                    yield from Mailing.objects.filter(pk=pk)
    except Timeout:
        return


def _due(at_once: bool) -> QuerySet[Mailing]:
    waiting, now = Mailing.objects.filter(state=State.PENDING), timezone.now()
    # A retry that is further ahead than the longest delay was set before the clock went back.
    is_due = Q(due_at__lte=now) | Q(due_at__gt=now + LONGEST_PAUSE)
    return waiting if at_once else waiting.filter(is_due)


def _owed() -> QuerySet[Subscription]:
    """Return the subscriptions that have no `Mailing` yet for their latest period."""
    regular, is_owed = Mailing.objects.filter(subscription=OuterRef("pk"), is_extra=False), Q()
    for frequency in Frequency:
        end = frequency.last_end()
        has_row = Exists(regular.filter(end__gte=end))
        is_owed |= Q(~has_row, frequency=frequency, covered_until__lt=end)
    return Subscription.objects.filter(is_owed)


@transaction.atomic
def _queue(subscription: Subscription) -> None:
    """Create one `Mailing` for all the time since the last digest, however many periods that is."""
    if not Subscription.objects.select_for_update().filter(pk=subscription.pk).first():
        return
    end, own = Frequency(subscription.frequency).last_end(), subscription.mailings
    own.filter(state=State.PENDING, is_extra=False).update(state=State.FAILED)
    own.filter(end__lt=end - KEPT_FOR).delete()
    own.get_or_create(end=end, is_extra=False, defaults={"start": subscription.covered_until})


def _attempt(mailing: Mailing) -> None:
    """Write and send one digest, and record whether to retry it."""
    row, now = Mailing.objects.filter(pk=mailing.pk, state=State.PENDING), timezone.now()
    if mailing.unanswered >= (1 if mailing.is_extra else MOST_UNANSWERED):
        row.update(
            state=State.FAILED, cause=_("ocr-web stopped while sending it. It may have arrived.")
        )
        return
    pause = min(FIRST_PAUSE * 2 ** min(mailing.attempts, 10), LONGEST_PAUSE)
    row.update(attempts=F("attempts") + 1, tried_at=now, due_at=now + pause)
    try:
        digest = _composed(mailing)
        if not (digest.has_news or mailing.is_extra):
            _close(mailing, State.SKIPPED, _("There was nothing to report."))
        # Count the attempt before sending, in case the process dies. If no row was updated,
        # the reader has unsubscribed.
        elif row.update(unanswered=mailing.unanswered + 1):
            _hand_over(mailing, digest)
    except Stopped as why:
        _close(mailing, State.SKIPPED, str(why))
    except NotSent as error:
        log.warning("Digest %d was not sent. %s", mailing.subscription_id, error)
        unanswered = mailing.unanswered + (error.answer == Answer.NONE)
        is_over = mailing.is_extra or error.answer == Answer.NEVER or unanswered >= MOST_UNANSWERED
        state = State.FAILED if is_over else State.PENDING
        due_at = timezone.now() + pause
        row.update(state=state, cause=str(error), unanswered=unanswered, due_at=due_at)
    except DatabaseError:
        raise
    except Exception as error:
        log.exception("Digest %d failed", mailing.subscription_id)
        row.update(state=State.FAILED, cause=own_fault(error))


def _composed(mailing: Mailing) -> Digest:
    subscription, span = mailing.subscription, Span(mailing.start, mailing.end)
    if mailing.is_extra:
        return compose(subscription, span)
    late_from = max(span.start - LATENESS, subscription.since)
    earlier = subscription.mailings.filter(end__gt=late_from, is_extra=False)
    reported = {id for ids in earlier.values_list("counted", flat=True) for id in ids}
    return compose(subscription, span, late_from, reported)


def _hand_over(mailing: Mailing, digest: Digest) -> None:
    subscription = mailing.subscription
    recent = [id for id, at in digest.unfixed.items() if at >= mailing.end - LATENESS]
    # The same for every attempt, so that a receiver can tell a second copy.
    message_id = hashed(subscription.secret, mailing.end.isoformat(), mailing.is_extra)
    send = chat.send if subscription.channel_id else mail.send
    send(digest, subscription, message_id, lambda: _close(mailing, State.SENT, counted=recent))


@transaction.atomic
def _close(mailing: Mailing, state: str, cause: str = "", counted: list[str] | None = None) -> None:
    """Record a digest as sent or skipped, so that the next digest starts where this one ended."""
    if not mailing.is_extra:
        Subscription.objects.filter(pk=mailing.subscription_id).update(covered_until=mailing.end)
    row = Mailing.objects.filter(pk=mailing.pk)
    row.update(state=state, cause=cause, counted=counted or [], unanswered=mailing.unanswered)
