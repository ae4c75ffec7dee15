"""Plan the runs, occurrences and findings that a report or a trace adds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from django.db.models import Count

from reviews.domain.outcomes.verdicts import Proof
from reviews.models import Artifact, Finding, FindingKey, Occurrence, Run, Subject, TraceEvent
from reviews.models.bulk import chunks, insert
from reviews.services.changes import announce
from reviews.services.collect import summary
from reviews.services.collect.anchor import GitView
from reviews.services.collect.matching import Matching, Seen, statements_of
from reviews.services.collect.merge import merge_orphans
from reviews.services.collect.plans.plan import Overtaken, Plan, Work
from reviews.services.collect.plans.rivals import Rivals
from reviews.services.collect.plans.staging import Staging
from reviews.services.collect.postings.reports import rejoin, requests_about
from reviews.services.collect.runs import Draft, row_of
from reviews.services.verdicts import evidence


class _Rows(NamedTuple):
    """All that is written for one finding."""

    id: str
    seen: list[Seen]
    finding: dict[str, Any]
    """As it would be with no other occurrences."""
    occurrences: list[dict[str, Any]]
    proofs: list[Proof]


class ReportPlan(Plan):
    """The plan for importing the runs of a report or a trace, with their findings."""

    def __init__(
        self, git: GitView, gather: Callable[[], list[Draft]], artifact: Artifact | None = None
    ) -> None:
        """Make the plan. With no `artifact`, it matches stored runs to findings again."""
        self.repo, self.git, self.artifact = git.repo, git, artifact
        self.matching = Matching(git)
        self.rivals = Rivals(self.repo, self.matching)
        self.drafts = gather()
        self.rivals.watch(self.drafts)
        for draft in self.drafts:
            self.matching.add(draft, artifact.received_at if artifact else None)
            # A run that is looked at again stays due for that until `finish`.
            draft.run.stale = git.clone is None or artifact is None
        self.matching.forget_lookups()
        seen = self.matching.seen
        self.found, self.new = len(seen), len(self.matching.fresh)
        self.size = sum(map(len, seen.values())) + sum(1 + len(d.events) for d in self.drafts)
        # A new finding that takes a stored occurrence over cannot be hidden, or discarded.
        self._added = {id for id in self.matching.fresh if not any(s.before for s in seen[id])}
        self._written: set[str] = set()

    @contextmanager
    def guarded(self, staging: Staging | None) -> Iterator[None]:
        self.rivals.raise_if_overtaken(self._written)
        if staging is None:
            self.rivals.raise_if_hidden()
        yield
        self.rivals.catch_up()

    def additions(self, staging: Staging | None) -> list[Work]:
        new = [draft for draft in self.drafts if not draft.stored]
        return [
            Work(new, partial(self._add_runs, staging)),
            _events_of(new),
            Work(map(self._rows, sorted(self._added)), partial(self._add_findings, staging)),
        ]

    def updates(self, staging: Staging | None) -> list[Work]:
        stored = [draft for draft in self.drafts if draft.stored]
        ids = sorted(self.matching.seen.keys() - self._added)
        if staging:
            counted = set(self._moving_a_rate(ids))
            ids.sort(key=lambda id: id not in counted)
        return [
            Work(stored, self._update_runs),
            Work(map(self._rows, ids), self._update_findings),
            _events_of(stored),
            # One item, so that the threads are looked up in the transaction that joins them.
            Work([self.drafts] if self.matching.seen else [], self._rejoin),
        ]

    def _rejoin(self, batch: list[list[Draft]]) -> None:
        numbers = requests_about(self.repo, (draft.run for draft in batch[0]))
        self.new += rejoin(self.repo, numbers)

    def finish(self) -> None:
        # A sync marks the runs that a rename concerns, and could not see all of these.
        is_stale = self.git.clone is None or self.git.has_missed_renames()
        if self.artifact is None or (is_stale and self.git.clone):
            for ids in chunks(draft.run.id for draft in self.drafts):
                Run.objects.filter(id__in=ids).update(stale=is_stale)

    def _moving_a_rate(self, finding_ids: Iterable[str]) -> Iterator[str]:
        """The known findings that are now disputed, hidden, shown again or rated differently."""
        for ids in chunks(finding_ids):
            stored = Finding.objects.filter(id__in=ids)
            for id, *counted in stored.values_list("id", "suppressed", "absent", "severity"):
                for claim in (seen.claim for seen in self.matching.seen[id]):
                    if claim.statements or counted != [
                        claim.suppressed,
                        claim.absent,
                        claim.severity,
                    ]:
                        yield id

    def _rows(self, id: str) -> _Rows:
        seen = self.matching.seen[id]
        occurrences = [one.row(id) for one in seen]
        # Of the runs that carry one statement, the first dates it.
        proofs = [proof for one in reversed(seen) for proof in statements_of(one.run, one.claim)]
        return _Rows(id, seen, summary.described(id, seen), occurrences, proofs)

    def _add_runs(self, staging: Staging | None, drafts: list[Draft]) -> None:
        insert(Run, (row_of(draft.run) | {"staged": staging is not None} for draft in drafts))
        self._link(drafts, is_news=staging is None)

    def _update_runs(self, drafts: list[Draft]) -> None:
        for draft in drafts:
            stored, changes = Run.objects.filter(id=draft.run.id), draft.changes()
            if not (stored.update(**changes) if changes else stored.exists()):
                raise Overtaken
        self._link(drafts, is_news=True)

    def _link(self, drafts: list[Draft], is_news: bool) -> None:
        ids = [draft.run.id for draft in drafts]
        if self.artifact:
            links = ({"run_id": id, "artifact_id": self.artifact.pk} for id in ids)
            insert(Run.artifacts.through, links)
        if is_news:
            announce(self.repo.pk, Subject.RUN, ids)

    def _add_findings(self, staging: Staging | None, batch: list[_Rows]) -> None:
        ids = [rows.id for rows in batch]
        if staging:
            staging.hide(ids)
        summary.insert_findings(self.repo, [rows.finding for rows in batch])
        self._write_occurrences(batch)
        evidence.record({rows.id: rows.proofs for rows in batch if rows.proofs})
        if not staging:
            announce(self.repo.pk, Subject.FINDING, ids)

    def _update_findings(self, batch: list[_Rows]) -> None:
        described, unsettled = self._described(batch)
        for rows in described.values():
            summary.save_findings(self.repo, rows)
        self._write_occurrences(batch)
        moved = {
            one.before: rows.id
            for rows in batch
            for one in rows.seen
            if one.before and one.before != rows.id
        }
        summary.summarise(self.repo, {*unsettled, *moved})
        # One that is given another occurrence in a later batch is no orphan.
        merge_orphans(self.repo, {a: b for a, b in moved.items() if a not in self.matching.seen})
        evidence.record({rows.id: rows.proofs for rows in batch if rows.proofs})

    def _described(self, batch: list[_Rows]) -> tuple[dict[int, list[dict[str, Any]]], list[str]]:
        """The findings' rows, by their number of columns, and the ids that need `summarise`."""
        described, unsettled = defaultdict(list), []
        for some in chunks(batch):
            ids = [rows.id for rows in some]
            stored = {
                r["id"]: r for r in Finding.objects.filter(id__in=ids).values(*summary.SO_FAR)
            }
            occurrences = Occurrence.objects.filter(finding_id__in=ids).values_list("finding")
            counts: dict[str, int] = dict(occurrences.annotate(Count("finding")))
            for rows in some:
                if rows.id not in stored and rows.id not in self.matching.fresh:
                    raise Overtaken
                if row := _after(rows, stored.get(rows.id), counts.get(rows.id, 0)):
                    described[len(row)].append(row)
                else:
                    unsettled.append(rows.id)
        return described, unsettled

    def _write_occurrences(self, batch: list[_Rows]) -> None:
        occurrences = (row for rows in batch for row in rows.occurrences)
        insert(Occurrence, occurrences, replace_on=["run_id", "key"])
        insert(FindingKey, (row for rows in batch for row in self._new_keys(rows)))
        self._written.update(rows.id for rows in batch)

    def _new_keys(self, rows: _Rows) -> list[dict[str, str]]:
        keys = {key for one in rows.seen for key in one.keys}
        if known := self.matching.stored.get(rows.id):
            keys -= known.keys
        return [{"finding_id": rows.id, "key": key} for key in sorted(keys)]


def _after(rows: _Rows, stored: dict[str, Any] | None, occurrences: int) -> dict[str, Any] | None:
    """Return the finding's row after this write. None if other occurrences are needed for it."""
    rewritten = sum(one.before == rows.id for one in rows.seen)
    if stored is None or occurrences == rewritten:
        return rows.finding
    # The numbers differ while a rebuild is under way, and the stored totals are then out of date.
    if rewritten or occurrences != stored["times_seen"]:
        return None
    return summary.continued(stored, rows.finding, rows.seen)


def _events_of(drafts: Sequence[Draft]) -> Work:
    return Work(
        (row for draft in drafts for row in draft.event_rows()), partial(insert, TraceEvent)
    )
