"""Keep folded findings out of the rates. Nobody saw them, so nobody ignored them.

A folded finding is marked `suppressed` and has no verdict, like one that our own bot holds back.
Its evidence is kept, and counts again if it is unfolded. `verdicts.evidence.settle` writes these
columns.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import OuterRef, Subquery

from reviews.domain.outcomes.rates import JUDGED
from reviews.domain.outcomes.verdicts import Basis
from reviews.models import Evidence, Posting, Repository
from reviews.models.bulk import chunks
from reviews.moderation.models import Act

FOLDED = "Folded by moderation: "
"""Starts the `suppressed_reason` of a folded finding. The rule follows."""


@dataclass
class Folding:
    """What moderation has done to one finding's threads."""

    rules: list[str | None] = field(default_factory=list)
    """For each time that it was posted, the rule that folded it, if any."""
    resolvers: set[str] = field(default_factory=set)

    def hidden_by(self, standing: Sequence[Evidence]) -> str:
        """The rule that hides the finding, or an empty string if anyone could have seen it.

        It was seen if one of its threads is not folded, or if a person has responded to it.
        """
        is_seen = not all(self.rules) or any(one.basis in JUDGED for one in standing)
        return "" if is_seen else next(filter(None, self.rules), "")

    def counted(self, standing: Sequence[Evidence]) -> list[Evidence]:
        """The evidence that may decide its verdict."""
        return [] if self.hidden_by(standing) else [e for e in standing if not self._is_echo(e)]

    def _is_echo(self, evidence: Evidence) -> bool:
        """Whether a bot mistook our resolving for a fix, as in "Confirmed as addressed by @us"."""
        named = re.findall(r"@([\w.-]*\w)", evidence.reason.casefold())
        return evidence.basis == Basis.REVIEWER_MARK and not self.resolvers.isdisjoint(named)

    def columns(self, standing: Sequence[Evidence], stored: Mapping[str, Any]) -> dict[str, Any]:
        """The changes to the finding's `suppressed` columns. A report's own suppression is kept."""
        rule, is_ours = self.hidden_by(standing), stored["suppressed_reason"].startswith(FOLDED)
        if is_ours or (rule and not stored["suppressed"]):
            return {"suppressed": bool(rule), "suppressed_reason": rule and FOLDED + rule}
        return {}


def foldings(finding_ids: Collection[str]) -> dict[str, Folding]:
    """A `Folding` for each of these findings that was ever folded. Pass one chunk of IDs."""
    found: dict[str, Folding] = defaultdict(Folding)
    acts = Act.objects.filter(finding__in=finding_ids).exclude(minimised=False, resolved=False)
    for id, resolver in acts.order_by().values_list("finding", "resolver"):
        found[id].resolvers.add(resolver.casefold().removesuffix("[bot]"))
    folded = Act.objects.filter(
        repo=OuterRef("repo"), thread_id=OuterRef("thread_id"), state=Act.State.FOLDED
    )
    postings = Posting.objects.filter(finding__in=list(found)).order_by("posted_at", "thread_id")
    for id, rule in postings.values_list("finding", Subquery(folded.values("rule"))):
        found[id].rules.append(rule)
    return dict(found)


def follow_threads(repo: Repository, owners: Mapping[str, str]) -> set[str]:
    """Move each thread's act to its new finding. Return the findings that lost or gained one."""
    changed: set[str] = set()
    for some in chunks(owners):
        for act in repo.acts.filter(thread_id__in=some):
            changed.update(filter(None, [act.finding_id, owners[act.thread_id]]))
            Act.objects.filter(pk=act.pk).update(finding_id=owners[act.thread_id])
    return changed


def moderated_among(finding_ids: Iterable[str]) -> set[str]:
    acts = Act.objects.order_by().values_list("finding", flat=True)
    return {id for ids in chunks(finding_ids) for id in acts.filter(finding__in=ids)}
