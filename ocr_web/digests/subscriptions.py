"""Subscribe, change a subscription, ask for a digest now, and unsubscribe."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from ocr_web.digests.models import Mailing, Subscription
from ocr_web.digests.periods import Frequency, midnight
from ocr_web.digests.reach import Stopped, reach_of
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Connection, Repository
from reviews.scoping import current
from reviews.services import audit

MOST_FOR_A_PERSON = 20
MOST_EXTRA_IN_AN_HOUR = 10
MAX_ADDRESS_CHARS = 254
State = Mailing.State


def channels() -> QuerySet[Connection]:
    return Connection.objects.filter(kind=Connection.Kind.ALERTS)


@transaction.atomic
def save(
    subscription: Subscription,
    repos: Collection[Repository],
    actor: str,
    since: date | None = None,
) -> None:
    """Create or change a subscription. With no team and no `repos`, it covers all repositories.

    `since` is the day on which a new subscription's first digest starts.
    """
    _check_destination(subscription)
    if repos and subscription.team:
        raise UserError(_("Choose a team or tick repositories, but not both."))
    others = Subscription.objects.filter(owner=subscription.owner).exclude(pk=subscription.pk)
    if is_new := subscription.pk is None:
        if subscription.owner and others.count() >= MOST_FOR_A_PERSON:
            raise UserError(_("A person can have at most %d digests.") % MOST_FOR_A_PERSON)
        start = midnight(since) if since else Frequency(subscription.frequency).last_end()
        subscription.since = subscription.covered_until = start
    limit = frozenset(repo.pk for repo in repos) if repos or subscription.team else None
    alike = others.filter(
        address__iexact=subscription.address,
        channel=subscription.channel,
        frequency=subscription.frequency,
        team=subscription.team,
    )
    if any(other.limit == limit for other in alike):
        raise UserError(_("%s gets this digest already.") % subscription)
    # A sender may have moved `covered_until` since this row was read.
    chosen = ["frequency", "team", "language", "address", "channel"]
    subscription.save(update_fields=None if is_new else chosen)
    subscription.save_limit(limit)
    # The change may have fixed the cause of a failure, so let the failed period be sent again.
    unsent = subscription.mailings.filter(state=State.FAILED, is_extra=False, unanswered=0)
    unsent.filter(end__gt=subscription.covered_until).delete()
    detail = f"{subscription}: {subscription.frequency}, {standing_of(subscription).covers}"
    audit.log(actor, "digest.add" if is_new else "digest.change", detail)


def _check_destination(subscription: Subscription) -> None:
    if bool(subscription.address) == bool(subscription.channel):
        raise UserError(_("Give either an e-mail address or a chat channel."))
    if subscription.channel:
        if not subscription.grant.allows(Role.ADMIN):
            raise UserError(_("Only an admin may send a digest to a chat channel."))
        return
    if not settings.EMAIL_HOST:
        raise UserError(_("No mail server is set. Ask an admin to set OCR_WEB_EMAIL_URL."))
    try:
        validate_email(subscription.address)
    except ValidationError as error:
        raise UserError(error.messages[0]) from None
    if len(subscription.address) > MAX_ADDRESS_CHARS:
        raise UserError(_("An address has at most %d characters.") % MAX_ADDRESS_CHARS)


@transaction.atomic
def remove(subscription: Subscription, actor: str) -> None:
    audit.log(actor, "digest.remove", subscription)
    with current.everything():
        subscription.delete()


@transaction.atomic
def send_extra(subscription: Subscription, actor: str) -> Mailing:
    """Queue an extra digest of the last day or week. If one is already queued, return that one."""
    reach_of(subscription)
    extras = subscription.mailings.filter(is_extra=True)
    if waiting := extras.filter(state=State.PENDING).first():
        return waiting
    if extras.filter(end__gt=timezone.now() - timedelta(hours=1)).count() >= MOST_EXTRA_IN_AN_HOUR:
        raise UserError(
            _("You can send a digest at most %d times an hour.") % MOST_EXTRA_IN_AN_HOUR
        )
    audit.log(actor, "digest.send", subscription)
    span = Frequency(subscription.frequency).up_to_now()
    return subscription.mailings.get_or_create(start=span.start, end=span.end, is_extra=True)[0]


@dataclass(frozen=True)
class Standing:
    """A subscription's status, as the Digests page and `digest list` show it."""

    subscription: Subscription
    covers: str
    why_stopped: str
    last_sent: Mailing | None
    setback: Mailing | None
    """The latest mailing that was tried, unless it was sent."""
    is_queued: bool
    """A mailing is queued, and has had no answer yet."""


def standing_of(subscription: Subscription) -> Standing:
    try:
        covers, why_stopped = reach_of(subscription).label, ""
    except Stopped as why:
        covers, why_stopped = "", str(why)
    mailings = subscription.mailings.defer("counted")
    tried = mailings.exclude(tried_at=None).order_by("-tried_at", "-id")
    latest = tried.first()
    return Standing(
        subscription,
        covers,
        why_stopped,
        tried.filter(state=State.SENT).first(),
        latest if latest and latest.cause else None,
        mailings.filter(state=State.PENDING, cause="").exists(),
    )
