"""Amend a report: undo the runs of some uploads, and parse again the files that describe them."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import BooleanField, ExpressionWrapper, Q

from reviews.domain.findings.identity import CODE_KEY, MESSAGE_KEY
from reviews.domain.outcomes.verdicts import Proof
from reviews.models import Artifact, FindingKey, Occurrence, Repository, Run, Subject, TraceEvent
from reviews.models.bulk import chunks, insert
from reviews.queries.evidence import standing_evidence
from reviews.services.changes import announce
from reviews.services.collect import summary
from reviews.services.collect.amend import regroup
from reviews.services.collect.amend.regroup import Arrival, Group, Made
from reviews.services.collect.amend.replay import Reach, Replay
from reviews.services.collect.amend.rereading import File, Link, reread, runs_of
from reviews.services.collect.amend.tally import Tally
from reviews.services.collect.anchor import GitView, Place
from reviews.services.collect.matching import REPORT_KEY, statements_of, when_of
from reviews.services.collect.merge import merge_orphans
from reviews.services.collect.plans.plan import Work
from reviews.services.collect.postings.reports import rejoin, requests_about
from reviews.services.collect.runs import Draft, row_of
from reviews.services.verdicts import evidence

# The most new runs that are written in the transaction that hides the old ones.
_RUNS_AT_ONCE = 200
# Merging two findings takes a dozen statements, so a transaction does no more than this.
_MERGES_AT_ONCE = 20
_OF_CLAIMS = Q(key__startswith=CODE_KEY) | Q(key__startswith=MESSAGE_KEY)


class _Taken(NamedTuple):
    """A stored occurrence of a run that is being undone."""

    pk: int
    finding: str
    code: str
    """What git supplied, because the claim quotes none."""


class ReportReplay(Replay):
    """The `Replay` for an upload that holds runs, such as a report or a trace."""

    def __init__(
        self, repo: Repository, changed: Sequence[Artifact], reach: Reach, actor: str
    ) -> None:
        super().__init__(reach)
        self.repo, self.git = repo, GitView(repo)
        corrected = {upload.pk: upload for upload in changed if upload.pk not in reach.gone}
        files = reach.files or {*reach.changed}.union(*map(_later_alike, corrected.values()))
        files, self.read = reread(self.git, files, reach.gone, corrected)
        taken = runs_of(files)
        self.old_runs = taken.defer("summary", "warnings").in_bulk()
        self.old_steps = list(TraceEvent.objects.filter(run__in=taken).values_list("pk", flat=True))
        self._note_occurrences(files)

        arrivals = [self._arrival(*numbered) for numbered in enumerate(self.read.drafts.values())]
        again = [one for arrival in arrivals for one in arrival.made]
        scope = regroup.near({*reach.ids, *self.held, *regroup.holders_of(again)})
        self.tally = Tally(scope, actor)
        self._trace_back(again, loses_no_claim=bool(corrected))
        arrivals += regroup.staying(self.git, self.tally.before, taken)
        groups = regroup.regroup(arrivals)
        regroup.name(groups)

        self.groups = groups
        self.rows = {g.id: summary.described(g.id, [one.seen for one in g.made]) for g in groups}
        owners = ((id, group.id) for group in groups for id in regroup.owners_of(group))
        self.merged = {id: heir for id, heir in owners if id not in self.rows}
        seen = self.tally.before.keys()
        unreported = (self.held.keys() & seen) - self.rows.keys() - self.merged.keys()
        self.posted = self._requests_of(seen)
        self.only_posted = unreported & self.posted.keys()
        self.doomed = unreported - self.only_posted
        self.reach = reach.model_copy(update={"files": tuple(files), "ids": tuple(scope)})
        self.size = len(scope) + len(again) + len(self.old_runs) + len(self.old_steps)
        self.size += sum(1 + len(draft.events) for draft in self.read.drafts.values())
        self.effects = self.tally.effects(
            self.doomed,
            len(self.rows.keys() & seen) + len(self.only_posted),
            self.rows.values(),
            findings_merged=len(self.merged),
            findings_added=len(self.rows.keys() - seen),
            runs_removed=max(len(self.old_runs) - len(self.read.drafts), 0),
        )

    def _requests_of(self, finding_ids: Iterable[str]) -> dict[str, int | None]:
        """Map each of these findings that was also posted as a comment to its pull request."""
        postings = self.repo.postings.values_list("finding", "pull_request")
        return {id: n for ids in chunks(finding_ids) for id, n in postings.filter(finding__in=ids)}

    def _note_occurrences(self, files: Iterable[int]) -> None:
        """Load the occurrences of the runs that are being undone, in order of arrival."""
        self.taken: dict[tuple[str, str], _Taken] = {}
        self.held: dict[str, list[int]] = defaultdict(list)
        links = Link.objects.filter(artifact__in=files).order_by("artifact", "id")
        order = {id: n for n, id in enumerate(dict.fromkeys(links.values_list("run", flat=True)))}
        quotes = ExpressionWrapper(Q(claim__has_key="code"), BooleanField())
        for ids in chunks(order):
            rows = Occurrence.objects.filter(run__in=ids)
            found = rows.values_list("run", "key", "pk", "finding", "code", quotes)
            for run, key, pk, finding, code, quoted in sorted(found, key=lambda r: order[r[0]]):
                self.taken[run, key] = _Taken(pk, finding, "" if quoted else code)
                self.held[finding].append(pk)

    def _arrival(self, position: int, draft: Draft) -> Arrival:
        run, commit = draft.run, self.read.commits[draft.run.id]
        keys = sorted(draft.claims, key=lambda key: (draft.claims[key].line_start or 0, key))
        places = self.git.places([draft.claims[key] for key in keys], commit.sha if commit else "")
        old, when, made = self.old_runs.get(run.id), when_of(run, commit), []
        for key, place in zip(keys, places, strict=True):
            # Code that git once supplied stays, though a rewritten branch may have taken it away.
            if not place.code and old and old.commit == run.commit and (run.id, key) in self.taken:
                place = Place(place.path, self.taken[run.id, key].code)
            made.append(Made.of(self.git, run, key, draft.claims[key], place, when))
        return Arrival(self.read.describing[run.id][0], position, made)

    def _trace_back(self, again: Sequence[Made], loses_no_claim: bool) -> None:
        """Tell each occurrence that was read again which finding it used to belong to."""
        seen = self.tally.before
        left = {at: row.finding for at, row in self.taken.items() if row.finding in seen}
        for one in again:
            if own := left.pop((one.seen.run.id, one.seen.key), None):
                one.former = [own]
        earlier: dict[str, deque[str]] = defaultdict(deque)
        for (_, key), id in left.items() if again else ():
            earlier[key].append(id)
        for one in again:
            if not one.former and earlier.get(one.seen.key):
                one.former = [earlier[one.seen.key].popleft()]
        # A correction can make two runs one. No claim is lost by that, so no finding may be.
        for one in reversed(again) if loses_no_claim else ():
            one.former = [*one.former, *earlier.pop(one.seen.key, ())]

    def begin(self) -> None:
        drafts = self.read.drafts
        # No two runs may have one key, so those that lose theirs give it up first.
        for ids in chunks(self.old_runs.keys() - drafts.keys()):
            Run.with_staged.filter(id__in=ids).update(staged=True, key="")
        keys = {id: run.key for id, run in self.old_runs.items() if id in drafts}
        for ids in chunks(id for id, key in keys.items() if key != drafts[id].run.key):
            Run.with_staged.filter(id__in=ids).update(key="")
        announce(self.repo.pk, Subject.RUN, self.old_runs)
        self._write_runs(list(islice(drafts.values(), _RUNS_AT_ONCE)))

    def works(self) -> list[Work]:
        drafts = self.read.drafts.values()
        plain: list[list[regroup.Group]] = []
        merging: list[list[regroup.Group]] = []
        for cluster in regroup.clusters(sorted(self.groups, key=lambda group: group.id)):
            merges = any(id in self.merged for g in cluster for id in regroup.owners_of(g))
            (merging if merges else plain).append(cluster)
        return [
            Work(islice(drafts, _RUNS_AT_ONCE, None), self._write_runs),
            Work(plain, self._write_findings),
            *(Work(some, self._write_findings) for some in chunks(merging, _MERGES_AT_ONCE)),
            Work(sorted(self.only_posted), self._leave_to_threads),
            Work(self._requests_to_rejoin(), partial(rejoin, self.repo)),
            Work(self.old_steps, _delete_steps),
            Work((row for one in drafts for row in one.event_rows()), partial(insert, TraceEvent)),
            Work(self._described(self.read.files), _write_files),
            # Again, for whatever follows their steps.
            Work(self.read.drafts, partial(announce, self.repo.pk, Subject.RUN)),
        ]

    def _write_runs(self, drafts: list[Draft]) -> None:
        ids = [draft.run.id for draft in drafts]
        insert(Run, (row_of(draft.run) for draft in drafts), replace_on=["id"])
        for some in chunks(ids):
            Link.objects.filter(run__in=some).delete()
        files = self.read.describing
        insert(Link, ({"run_id": id, "artifact_id": pk} for id in ids for pk in files[id]))

    def _write_findings(self, clusters: list[list[Group]]) -> None:
        groups = [group for cluster in clusters for group in cluster]
        owners = {id for group in groups for id in regroup.owners_of(group)}
        summary.save_findings(self.repo, [self.rows[group.id] for group in groups])
        for ids in chunks(owners):
            FindingKey.objects.filter(_OF_CLAIMS, finding_id__in=ids).delete()
        insert(FindingKey, ({"finding_id": g.id, "key": key} for g in groups for key in g.keys))
        for pks in chunks(pk for id in owners for pk in self.held.get(id, ())):
            Occurrence.objects.filter(pk__in=pks).delete()
        placed = (
            one.seen.row(group.id)
            for group in groups
            for one in group.made
            if one.seen.before != group.id
        )
        insert(Occurrence, placed, replace_on=["run_id", "key"])
        merge_orphans(self.repo, {id: self.merged[id] for id in owners if id in self.merged})
        for some in chunks(groups):
            _restate(some, self.tally.actor)
        self.tally.weigh_again(
            (self.rows[g.id], {one.seen.run.commit for one in g.made}) for g in groups
        )

    def _leave_to_threads(self, finding_ids: list[str]) -> None:
        for pks in chunks(pk for id in finding_ids for pk in self.held[id]):
            Occurrence.objects.filter(pk__in=pks).delete()
        for ids in chunks(finding_ids):
            FindingKey.objects.filter(_OF_CLAIMS, finding_id__in=ids).delete()
        evidence.record({id: [] for id in finding_ids}, (REPORT_KEY,), self.tally.actor)

    def _requests_to_rejoin(self) -> Iterator[int | None]:
        runs = (draft.run for draft in self.read.drafts.values())
        yield from {*self.posted.values(), *requests_about(self.repo, runs)}

    def _described(self, files: Sequence[File]) -> Iterator[tuple[int, dict[str, Any]]]:
        if not files:
            return
        ids = {(o.seen.run.id, o.seen.key): group.id for group in self.groups for o in group.made}
        for file in files:
            found = {
                ids[run, key]
                for run, claims in file.claims.items()
                for key in islice(self.read.drafts[run].claims, claims)
            }
            problems = [problem.model_dump() for problem in file.problems]
            yield file.pk, {"findings": len(found), "problems": problems}


def _write_files(files: list[tuple[int, dict[str, Any]]]) -> None:
    for pk, columns in files:
        Artifact.objects.filter(pk=pk).update(**columns)


def _delete_steps(pks: list[int]) -> None:
    for some in chunks(pks):
        TraceEvent.objects.filter(pk__in=some).delete()


def _later_alike(upload: Artifact) -> Iterable[int]:
    """The later files whose runs would have joined this upload's, had it been right."""
    alike = upload.repo.runs.filter(
        Q(commit__startswith=upload.commit[:7]) | Q(commit=""),
        signature__in=upload.runs.values("signature"),
        pull_request=upload.pull_request,
        reviewer=upload.reviewer,
    )
    links = Link.objects.filter(run__in=alike, artifact__gt=upload.pk)
    return links.values_list("artifact", flat=True)


def _restate(groups: Sequence[Group], actor: str) -> None:
    """Withdraw the disputes and suppressions that no remaining report states."""
    standing = standing_evidence([group.id for group in groups])
    said: dict[str, list[Proof]] = {}
    unchanged: dict[str, list[Proof]] = {}
    for group in groups:
        # A statement is dated by the first run that carried it.
        first = {
            proof.key: proof
            for one in reversed(group.made)
            for proof in statements_of(one.seen.run, one.seen.claim)
        }
        if dated := {(item.key, item.event_at) for item in standing[group.id]}:
            unchanged[group.id] = [p for p in first.values() if (p.key, p.event_at) in dated]
        if first:
            said[group.id] = list(first.values())
    evidence.record(unchanged, (REPORT_KEY,), actor)
    evidence.record(said)
