"""Record a person's verdict on a finding that only an experiment raised."""

from django.db import transaction

from reviews.domain.errors import UserError
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Novelty
from reviews.services import audit


class DecidedMeanwhile(UserError):
    """The finding has another verdict than the one that the person was looking at."""

    def __init__(self, novelty: Novelty) -> None:
        super().__init__(f"{novelty.place} is already {novelty.outcome}.")
        self.novelty = novelty


@transaction.atomic
def judge(novelty: Novelty, outcome: Outcome, actor: str, seen: Outcome | None = None) -> Outcome:
    """Store the verdict, and return the previous one.

    `seen` is the verdict that the person was shown. If it has changed since, `DecidedMeanwhile` is
    raised.
    """
    stored = Novelty.objects.select_for_update().get(pk=novelty.pk)
    before = Outcome(stored.outcome)
    if before == outcome:
        return before
    if seen not in (None, before):
        raise DecidedMeanwhile(stored)
    stored.outcome, stored.decided_by = outcome, actor
    stored.save(update_fields=["outcome", "decided_by"])
    experiment = novelty.sample.experiment
    detail = f"{outcome}: {stored.place} in experiment {experiment.pk} ({experiment})"
    audit.log(actor, "experiment.verdict", detail, experiment.repo)
    return before
