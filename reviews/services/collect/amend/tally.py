"""Follow the findings that an amendment touches: count their fate, and drop what it outdates."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from reviews.domain.findings.uploads import Effects
from reviews.models import Finding, Repository, Subject
from reviews.models.bulk import chunks
from reviews.queries.evidence import standing_evidence
from reviews.queries.removals import links_of, manual_verdicts_of
from reviews.services.changes import announce
from reviews.services.verdicts import code

# What the verdict from code is worked out from.
_ANCHOR = "commit", "pull_request", "path", "line_start", "line_end", "first_seen"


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
    _anchors: dict[str, Any] = field(default_factory=dict)

    def watch(self, finding_ids: Iterable[str]) -> None:
        """Call this before the findings change."""
        self._anchors = _anchors_of(finding_ids) | self._anchors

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
            anchors, standing = _anchors_of(ids), standing_evidence(ids)
            outdated = [
                id
                for id, anchor in anchors.items()
                if anchor != self._anchors.get(id)
                or not code.rests_on(standing[id], commits[id] or [anchor[0]])
            ]
            code.retract(outdated, self.actor)

    def requests_changed(self, numbers: Collection[int]) -> None:
        """Whether and when these pull requests were merged may be different now."""
        for some in chunks(numbers):
            findings = self.repo.findings.filter(pull_request__in=some)
            code.retract(list(findings.values_list("id", flat=True)), self.actor)

    def effects(self) -> Effects:
        return Effects(
            findings_removed=len(self._deleted),
            findings_kept=len(self._anchors) - len(self._deleted) - self.merged,
            findings_merged=self.merged,
            findings_added=self.added,
            manual_verdicts_removed=self._manual_verdicts,
            links_removed=self._links,
            runs_removed=max(self.runs, 0),
            comments_removed=self.comments,
            removed_ids=tuple(self._deleted),
        )


def _anchors_of(finding_ids: Iterable[str]) -> dict[str, Any]:
    return {
        id: anchor
        for ids in chunks(finding_ids)
        for id, *anchor in Finding.objects.filter(id__in=ids).values_list("id", *_ANCHOR)
    }
