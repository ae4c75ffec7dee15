"""Stop digests from being sent a second time after a backup is restored."""

from django.db import transaction

from ocr_web.digests.models import Mailing, Subscription
from ocr_web.digests.periods import Frequency


@transaction.atomic
def skip_past_periods() -> None:
    """Mark every past period as sent, since a backup cannot know what was sent after it."""
    Mailing.objects.filter(state=Mailing.State.PENDING).delete()
    for frequency in Frequency:
        end = frequency.last_end()
        behind = Subscription.objects.filter(frequency=frequency, covered_until__lt=end)
        behind.update(covered_until=end, since=end)
