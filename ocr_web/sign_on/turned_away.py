"""Keep a list of recently refused logins. Strangers can add to it, so its size is limited."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ocr_web.sign_on.models import TurnedAway
from ocr_web.sign_on.records import Identity

MOST, LASTS = 50, timedelta(days=14)


@transaction.atomic
def remember(identity: Identity) -> None:
    facts = {"name": identity.name, "emails": identity.emails, "groups": identity.groups}
    TurnedAway.objects.update_or_create(
        provider=identity.provider,
        subject=identity.subject,
        defaults={**facts, "at": timezone.now()},
    )
    TurnedAway.objects.exclude(pk__in=recent().values("pk")[:MOST]).delete()


def forget(identity: Identity) -> None:
    TurnedAway.objects.filter(provider=identity.provider, subject=identity.subject).delete()


def recent() -> QuerySet[TurnedAway]:
    return TurnedAway.objects.filter(at__gt=timezone.now() - LASTS)


def identity_of(row: TurnedAway) -> Identity:
    return Identity(row.provider, row.subject, row.name, tuple(row.emails), tuple(row.groups))
