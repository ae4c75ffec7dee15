"""Detect a concurrent import that makes a plan out of date."""

from collections.abc import Collection, Container, Iterable, Sequence

from django.db.models import Q, QuerySet

from reviews.models import (
    Change,
    ChangeCounter,
    FindingKey,
    Repository,
    Run,
    StagedFinding,
    Subject,
)
from reviews.models.bulk import chunks
from reviews.services.collect.alike import RunIndex
from reviews.services.collect.matching import Matching
from reviews.services.collect.plans.plan import Busy, Overtaken
from reviews.services.collect.runs import Draft

# With more changed findings than this, planning again is quicker than checking them.
_WORTH_CHECKING = 2000


class Rivals:
    """Watches for other imports that conflict with one plan.

    Create it before the plan reads anything, and call its methods with the repository's rows
    locked. Two imports conflict only if they share a run, or if one gives a finding a key that the
    other has looked up. So uploads of unrelated findings, or of findings that are already known,
    never conflict.
    """

    def __init__(self, repo: Repository, matching: Matching) -> None:
        self.repo, self.matching = repo, matching
        self._runs = RunIndex()
        self._names: set[str] = set()
        self._signatures: set[str] = set()
        self.catch_up()

    def catch_up(self) -> None:
        """Mark all changes so far as seen. They have been checked, or are the plan's own."""
        self._seq = ChangeCounter.objects.values_list("value", flat=True).first() or 0

    def watch(self, drafts: Sequence[Draft]) -> None:
        for draft in drafts:
            self._runs.add(draft.run)
            self._names.update(filter(None, [draft.run.id, draft.run.key]))
            self._signatures.add(draft.run.signature)

    def raise_if_overtaken(self, written: Container[str]) -> None:
        changes = Change.objects.filter(seq__gt=self._seq, repo_id=self.repo.pk)
        subjects = Subject.REPOSITORY, Subject.RUN, Subject.FINDING
        findings: set[str] = set()
        for subject, ids in changes.filter(subject__in=subjects).values_list("subject", "ids"):
            if subject == Subject.FINDING:
                findings.update(id for id in ids if id not in written)
            elif subject == Subject.REPOSITORY or self._has_our_run(ids):
                raise Overtaken
        if len(findings) > _WORTH_CHECKING + len(self.matching.wanted) or self._has_new_key(
            findings
        ):
            raise Overtaken

    def raise_if_hidden(self) -> None:
        """Raise `Busy` if the plan would touch staged rows. For plans without the `import_lock`."""
        staged = Run.with_staged.filter(repo=self.repo, staged=True)
        if staged.exists():
            near = (
                Q(signature__in=self._signatures) | Q(id__in=self._names) | Q(key__in=self._names)
            )
            if self._meets(staged.filter(near)):
                raise Busy
        if StagedFinding.objects.exists():
            for keys in chunks(self.matching.wanted):
                holders = FindingKey.objects.filter(key__in=keys).values("finding")
                if StagedFinding.objects.filter(id__in=holders).exists():
                    raise Busy

    def _has_our_run(self, run_ids: Collection[str]) -> bool:
        if not self._names.isdisjoint(run_ids):
            return True
        return any(self._meets(Run.objects.filter(id__in=ids)) for ids in chunks(run_ids))

    def _meets(self, runs: QuerySet[Run]) -> bool:
        return any(
            not self._names.isdisjoint([run.id, run.key]) or any(self._runs.alike(run))
            for run in runs.defer("summary", "warnings")
        )

    def _has_new_key(self, finding_ids: Iterable[str]) -> bool:
        wanted, stored = self.matching.wanted, self.matching.stored
        return any(
            key in wanted and (id not in stored or key not in stored[id].keys)
            for ids in chunks(finding_ids)
            for id, key in FindingKey.objects.filter(finding_id__in=ids).values_list(
                "finding", "key"
            )
        )
