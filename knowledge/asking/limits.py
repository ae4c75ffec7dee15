"""Ask's rate limits: questions per hour, and questions at the same time."""

import math

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from knowledge.asking.models import KEPT_FOR, Question
from reviews.domain.errors import UserError

MOST_AT_ONCE, MOST_AT_ONCE_FOR_ONE = 4, 2


class TryLater(UserError):
    """A limit was reached. `seconds` says how long to wait, as in `Retry-After`."""

    def __init__(self, message: str, seconds: int = 10) -> None:
        super().__init__(message)
        self.seconds = seconds


def busy() -> TryLater:
    return TryLater(_("The model is busy with other questions. Try again in a moment."))


def admit(account: str) -> None:
    """Raise `TryLater` unless this account may call the model now.

    The caller must hold `locks.QUESTIONS`, so that two questions cannot both take the last place.
    """
    now, most = timezone.now(), settings.ASK_PER_HOUR
    own = list(Question.objects.filter(account=account, asked_at__gt=now - KEPT_FOR))
    if len(own) >= most:
        seconds = math.ceil((own[-most].asked_at + KEPT_FOR - now).total_seconds())
        facts = {"most": most, "minutes": math.ceil(seconds / 60)}
        said = ngettext(
            "You have reached the hourly limit of questions, which is %(most)d. Ask again in "
            "%(minutes)d minute.",
            "You have reached the hourly limit of questions, which is %(most)d. Ask again in "
            "%(minutes)d minutes.",
            facts["minutes"],
        )
        raise TryLater(said % facts, seconds)
    if sum(question.is_running for question in own) >= MOST_AT_ONCE_FOR_ONE:
        raise TryLater(_("Your earlier questions are still being answered. Try again in a moment."))
    running = Question.objects.filter(state=Question.State.WAITING, ends_at__gt=now)
    if running.count() >= MOST_AT_ONCE:
        raise busy()
