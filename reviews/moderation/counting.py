"""Keep folded findings out of the rates. Nobody was shown them, so nobody ignored them.

Such a finding is `suppressed`, as those are that our own bot holds back. Whatever rewrites a
finding, moves a thread or changes a verdict calls `recount` in the same transaction.
"""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import OuterRef, Q, Subquery

from reviews.domain.outcomes.rates import JUDGED
from reviews.models import Finding, Posting, Subject
from reviews.models.bulk import chunks
from reviews.moderation.models import Act
from reviews.services.changes import announce

FOLDED = "Folded by moderation: "
"""Starts the `suppressed_reason` of a folded finding. The rule follows."""
HAS_SPOKEN = Q(basis__in=JUDGED) | Q(unread_reply=True)
"""Selects the findings that a person has said something about, and so has seen."""


def recount(finding_ids: Iterable[str]) -> None:
    """A finding is left out while all its threads are folded and no person has spoken of it."""
    for ids in chunks(finding_ids):
        if acted := set(Act.objects.filter(finding__in=ids).values_list("finding", flat=True)):
            _recount(acted)


def _recount(ids: set[str]) -> None:
    folded = Act.objects.filter(
        repo=OuterRef("repo"), thread_id=OuterRef("thread_id"), state=Act.State.FOLDED
    )
    postings = Posting.objects.filter(finding__in=ids).order_by("posted_at", "thread_id")
    rules = defaultdict(list)
    for id, rule in postings.values_list("finding", Subquery(folded.values("rule"))):
        rules[id].append(rule)
    findings = Finding.with_staged.filter(id__in=ids)
    seen = set(findings.filter(HAS_SPOKEN).values_list("id", flat=True))
    for finding in findings.only("repo", "suppressed", "suppressed_reason"):
        is_folded = rules[finding.id] and all(rules[finding.id]) and finding.id not in seen
        reason = FOLDED + rules[finding.id][0] if is_folded else ""
        # One that its own report held back stays as that says.
        is_ours = finding.suppressed_reason.startswith(FOLDED)
        if (is_ours and not reason) or (reason and not finding.suppressed):
            findings.filter(id=finding.id).update(suppressed=bool(reason), suppressed_reason=reason)
            announce(finding.repo_id, Subject.FINDING, [finding.id])
