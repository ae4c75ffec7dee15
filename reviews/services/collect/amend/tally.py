"""Follow the findings that an amendment touches: count their fate, and drop what it outdates."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from reviews.domain.findings.uploads import Effects
from reviews.models import Finding, Repository, Subject
from reviews.models.bulk import chunks
from reviews.queries.evidence import standing_evidence
from reviews.queries.removals import links_of, manual_verdicts_of
from reviews.services.changes import announce
from reviews.services.verdicts import code


class _Anchor(NamedTuple):
    """What a finding's verdict from code is worked out from."""

    commit: str
    pull_request: int | None
    path: str
    line_start: int | None
    line_end: int | None
    first_seen: datetime


class _Details(NamedTuple):
    anchor: _Anchor
    branch: str
    reviewer: str


@dataclass
class Tally:
    repo: Repository
    actor: str
    runs: int = 0
    comments: int = 0
    merged: int = 0
    added: int = 0
    _manual_verdicts: int = 0
    _links: int = 0
    _deleted: list[str] = field(default_factory=list)
    _before: dict[str, _Details] = field(default_factory=dict)

    def watch(self, finding_ids: Iterable[str]) -> None:
        """Call this before the findings change."""
        self._before |= _details_of(id for id in finding_ids if id not in self._before)

    def delete(self, finding_ids: Collection[str]) -> None:
        """Delete findings that people may have seen, and count what goes with them."""
        for ids in chunks(sorted(finding_ids)):
            findings = Finding.objects.filter(id__in=ids)
            self._deleted += findings.values_list("id", flat=True)
            self._manual_verdicts += manual_verdicts_of(findings)
            self._links += links_of(findings)
        self.discard(finding_ids)

    def discard(self, finding_ids: Collection[str]) -> None:
        for ids in chunks(finding_ids):
            Finding.objects.filter(id__in=ids).only("id").delete()
        announce(self.repo.pk, Subject.FINDING, finding_ids)

    def weigh_again(self, commits: Mapping[str, Collection[str] | None]) -> None:
        """Drop code evidence that no longer fits its finding, or any commit that it was made on.

        The rest is kept, because git may have lost the commits that it was read from.
        """
        for ids in chunks(commits):
            standing = standing_evidence(ids)
            outdated = [
                id
                for id, now in _details_of(ids).items()
                if now.anchor != self._before.get(id, now).anchor
                or not code.rests_on(standing[id], commits[id] or [now.anchor.commit])
            ]
            code.retract(outdated, self.actor)

    def requests_changed(self, numbers: Collection[int]) -> None:
        """Whether and when these pull requests were merged may be different now."""
        for some in chunks(numbers):
            findings = self.repo.findings.filter(pull_request__in=some)
            code.retract(list(findings.values_list("id", flat=True)), self.actor)

    def effects(self) -> Effects:
        kept = _details_of(self._before)
        return Effects(
            findings_removed=len(self._deleted),
            findings_kept=len(kept),
            findings_changed=sum(now != self._before[id] for id, now in kept.items()),
            findings_merged=self.merged,
            findings_added=self.added,
            manual_verdicts_removed=self._manual_verdicts,
            links_removed=self._links,
            runs_removed=max(self.runs, 0),
            comments_removed=self.comments,
            removed_ids=tuple(self._deleted),
        )


def _details_of(finding_ids: Iterable[str]) -> dict[str, _Details]:
    rows = Finding.objects.values_list("id", "branch", "reviewer", *_Anchor._fields)
    return {
        id: _Details(_Anchor(*anchor), branch, reviewer)
        for ids in chunks(finding_ids)
        for id, branch, reviewer, *anchor in rows.filter(id__in=ids)
    }
