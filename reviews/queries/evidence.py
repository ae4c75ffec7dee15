"""Read the evidence for verdicts."""

from collections import defaultdict
from collections.abc import Iterable

from reviews.domain.outcomes.opinions import without_stale_opinions
from reviews.models import Evidence


def standing_evidence(finding_ids: Iterable[str]) -> dict[str, list[Evidence]]:
    """Load the evidence that currently applies to each finding.

    That is the newest row for each key, without retractions and without outdated opinions of the
    judge.
    """
    rows = Evidence.objects.filter(finding_id__in=finding_ids).defer("diff").order_by("id")
    newest = {(evidence.finding_id, evidence.key): evidence for evidence in rows}
    standing = defaultdict(list)
    for evidence in newest.values():
        if not evidence.retraction:
            standing[evidence.finding_id].append(evidence)
    return defaultdict(list, {id: without_stale_opinions(some) for id, some in standing.items()})
