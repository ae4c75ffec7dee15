"""The periods that digests cover. Days and weeks are in UTC, and a week starts on Monday."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

# A digest waits this long after its period, so that syncs have read the period's last minutes.
SETTLING = timedelta(hours=1)
DAY = timedelta(days=1)


def midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


@dataclass(frozen=True)
class Span:
    """A period of time, from `start` up to but not including `end`."""

    start: datetime
    end: datetime
    """The first moment that is not in it."""

    @property
    def before(self) -> "Span":
        """The equally long span that ends where this one starts."""
        return Span(self.start - (self.end - self.start), self.start)

    def __str__(self) -> str:
        if self.end.time() != time.min:
            first, last = f"{self.start:%Y-%m-%d %H:%M}", f"{self.end:%Y-%m-%d %H:%M} UTC"
        else:
            first, last = f"{self.start:%Y-%m-%d}", f"{self.end - DAY:%Y-%m-%d}"
        return (
            first if first == last else _("%(first)s to %(last)s") % {"first": first, "last": last}
        )


class Frequency(models.TextChoices):
    """How often a digest is sent."""

    WEEKLY = "weekly", gettext_lazy("Every Monday")
    DAILY = "daily", gettext_lazy("Every day")

    @property
    def length(self) -> timedelta:
        return DAY if self == Frequency.DAILY else 7 * DAY

    def last_end(self) -> datetime:
        """The end of the latest period whose digest is due."""
        day = (timezone.now() - SETTLING).date()
        return midnight(day if self == Frequency.DAILY else day - day.weekday() * DAY)

    def up_to_now(self) -> Span:
        """One period's length that ends with this second, for a preview."""
        end = timezone.now().replace(microsecond=0) + timedelta(seconds=1)
        return Span(end - self.length, end)
