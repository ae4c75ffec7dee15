"""Take back the runs of some uploads, and read again the files that still describe them."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence

from django.db.models import Q

from reviews.domain.errors import UserError
from reviews.domain.findings.records import Claim
from reviews.domain.outcomes.verdicts import Proof
from reviews.models import Artifact, Occurrence, Repository, Run, Subject
from reviews.models.bulk import chunks
from reviews.queries.evidence import standing_evidence
from reviews.services.changes import announce
from reviews.services.collect.amend import regroup
from reviews.services.collect.amend.tally import Tally
from reviews.services.collect.anchor import GitView
from reviews.services.collect.ingest import store_reading
from reviews.services.collect.matching import REPORT_KEY, statements_of
from reviews.services.collect.merge import merge_orphans
from reviews.services.collect.retention import reading_of
from reviews.services.collect.summary import summarise
from reviews.services.verdicts import evidence


def replay(
    repo: Repository, changed: Sequence[Artifact], gone: Collection[int], tally: Tally
) -> None:
    """`gone` has the ids of those of the `changed` uploads that are not to be read again."""
    corrected = [upload for upload in changed if upload.pk not in gone]
    own = Run.objects.filter(artifacts__in=changed).values_list("id", flat=True)
    run_ids = set(own).union(*map(_later_alike, corrected))
    existing = set(repo.findings.values_list("id", flat=True))
    describing, earlier = _take_back(repo, run_ids)
    touched = {id for ids in earlier.values() for id in ids}
    tally.watch(touched)

    git = GitView(repo)
    again = _read_again(sorted(describing.difference(gone)), git)
    tally.runs += len(run_ids) - len(again)
    former: dict[int, list[str]] = {}
    heirs = {}
    for ids in chunks(again):
        read = Occurrence.objects.filter(run_id__in=ids).order_by("id")
        for pk, key, id in read.values_list("pk", "key", "finding_id"):
            touched.add(id)
            former[pk], heirs[key] = [earlier[key].popleft()] if earlier[key] else [], pk
    # A correction can make two runs one. No claim is lost by that, so no finding may be.
    for key, pk in heirs.items() if corrected else ():
        former[pk] += earlier[key]

    scope = regroup.near(touched)
    old = scope & existing
    tally.watch(old)
    groups = regroup.regroup(git, scope)
    regroup.name(groups, old, former)
    regroup.store(groups, scope)
    kept = {group.id for group in groups}
    summarise(repo, kept)
    moved = {
        id: group.id
        for group in groups
        for row in group.occurrences
        for id in (row.finding_id, *former.get(row.pk, ()))
        if id in old and id not in kept
    }
    merge_orphans(repo, moved)
    tally.merged += len(moved)
    tally.added += len(kept - old)
    tally.delete(old - kept - moved.keys())
    tally.discard(scope - old - kept)
    for some in chunks(groups):
        _restate(some, tally.actor)
        tally.weigh_again({g.id: {row.run.commit for row in g.occurrences} for g in some})


def _later_alike(upload: Artifact) -> Iterable[str]:
    """The runs of later files that would have joined this upload's, had it been right."""
    alike = upload.repo.runs.filter(
        signature__in=upload.runs.values("signature"),
        pull_request=upload.pull_request,
        reviewer=upload.reviewer,
        artifacts__gt=upload.pk,
    )
    same_commit = Q(commit__startswith=upload.commit[:7]) | Q(commit="")
    return alike.filter(same_commit).values_list("id", flat=True)


def _take_back(
    repo: Repository, run_ids: Collection[str]
) -> tuple[set[int], dict[str, deque[str]]]:
    """Delete the runs. Gives their files, and the findings that each claim's key belonged to."""
    files: set[int] = set()
    findings: dict[str, deque[str]] = defaultdict(deque)
    made: list[tuple[int, str, str]] = []
    for ids in chunks(run_ids):
        files.update(Artifact.objects.filter(runs__in=ids).values_list("id", flat=True))
        made += Occurrence.objects.filter(run_id__in=ids).values_list("pk", "key", "finding_id")
        Run.objects.filter(id__in=ids).only("id").delete()
    for _, key, id in sorted(made):
        findings[key].append(id)
    announce(repo.pk, Subject.RUN, run_ids)
    return files, findings


def _read_again(artifact_ids: Sequence[int], git: GitView) -> list[str]:
    """Gives the runs that these files describe now, and did not a moment ago."""
    runs: dict[str, None] = {}
    for pk in artifact_ids:
        Artifact.objects.filter(pk=pk).update(state=Artifact.State.PENDING)
        artifact = git.repo.artifacts.get(pk=pk)
        before = set(artifact.runs.values_list("id", flat=True))
        try:
            store_reading(artifact, reading_of(artifact), git)
        except UserError as error:
            said = f"Nothing was changed, because {artifact.title} cannot be read again. {error}"
            raise UserError(said) from error
        links = Run.artifacts.through.objects.filter(artifact=artifact).order_by("id")
        runs |= {id: None for id in links.values_list("run_id", flat=True) if id not in before}
    return list(runs)


def _restate(groups: Sequence[regroup.Group], actor: str) -> None:
    """Leave standing only the disputes and suppressions that a remaining report carries."""
    standing = standing_evidence([group.id for group in groups])
    said: dict[str, list[Proof]] = {}
    unchanged: dict[str, list[Proof]] = {}
    for group in groups:
        # A statement is dated by the first run that carried it.
        first = {
            proof.key: proof
            for row in reversed(group.occurrences)
            if row.claim.get("statements")
            for proof in statements_of(row.run, Claim.model_validate(row.claim))
        }
        dated = {(item.key, item.event_at) for item in standing[group.id]}
        said[group.id] = list(first.values())
        unchanged[group.id] = [p for p in first.values() if (p.key, p.event_at) in dated]
    evidence.record(unchanged, (REPORT_KEY,), actor)
    evidence.record(said)
