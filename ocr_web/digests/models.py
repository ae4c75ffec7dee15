"""The tables of subscriptions and of attempts to send. The text of a digest is never stored."""

import secrets
from datetime import datetime

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from ocr_web.accounts.models import Limitable, User
from ocr_web.digests.periods import SETTLING, Frequency
from ocr_web.teams.models import Team
from reviews.domain.access import Grant, Role
from reviews.models import Connection
from reviews.services.audit import OPERATOR


def new_secret() -> str:
    return secrets.token_hex(16)


class Subscription(Limitable):
    """Says who gets a digest, how often, and about which repositories.

    A subscription to a team is stored with an empty repository limit. If the team is deleted, it
    then covers nothing, instead of everything.
    """

    # The digest holds only what they may read. One made on the command line may have no owner.
    owner = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    frequency = models.CharField(max_length=8, choices=Frequency, default=Frequency.WEEKLY)
    team = models.ForeignKey(Team, models.SET_NULL, null=True, blank=True, related_name="+")
    language = models.CharField(max_length=10, default="en")
    # It goes to one of these two.
    address = models.EmailField(blank=True)
    channel = models.ForeignKey(
        Connection, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # In the link that unsubscribes. It allows nothing else.
    secret = models.CharField(max_length=32, unique=True, default=new_secret)
    # Nothing from before this is ever reported.
    since = models.DateTimeField()
    # Where the next digest starts. It moves in the transaction that records a digest as sent.
    covered_until = models.DateTimeField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.address or str(self.channel or gettext("a removed chat channel"))

    @property
    def grant(self) -> Grant:
        return self.owner.grant if self.owner else Grant(OPERATOR, Role.ADMIN)

    @property
    def next_at(self) -> datetime:
        frequency = Frequency(self.frequency)
        return frequency.last_end() + frequency.length + SETTLING


class Mailing(models.Model):
    """The sending of one digest for one period.

    Its text is written again for each attempt, from what its reader may see at that time.
    """

    class State(models.TextChoices):
        PENDING = "pending", _("waiting")
        SENT = "sent", _("sent")
        SKIPPED = "skipped", _("skipped")
        FAILED = "failed", _("failed")

    subscription = models.ForeignKey(Subscription, models.CASCADE, related_name="mailings")
    start = models.DateTimeField()
    end = models.DateTimeField()
    # Someone asked for it. It is tried once, and changes nothing about the regular ones.
    is_extra = models.BooleanField(default=False)
    state = models.CharField(max_length=8, choices=State, default=State.PENDING)
    attempts = models.PositiveIntegerField(default=0)
    # The attempts that got no answer, each of which may have delivered a copy.
    unanswered = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    tried_at = models.DateTimeField(null=True, blank=True)
    # Why it was skipped, or why the last attempt failed.
    cause = models.TextField(blank=True)
    # The ids of the serious findings that it counted, so that the next leaves them out.
    counted = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["subscription", "end", "is_extra"], name="mailing_once")
        ]
        indexes = [models.Index(fields=["state", "due_at"], name="mailing_due")]

    def __str__(self) -> str:
        return f"{self.subscription}, up to {self.end:%Y-%m-%d}"
