"""Take back the runs of some uploads, and read again the files that still describe them."""

from collections import defaultdict
from collections.abc import Collection, Sequence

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
from reviews.services.collect.identify import REPORT_KEY, statements_of
from reviews.services.collect.ingest import ingest
from reviews.services.collect.merge import merge_orphans
from reviews.services.collect.summary import summarise
from reviews.services.verdicts import evidence


def replay(
    repo: Repository, changed: Sequence[Artifact], gone: Collection[int], tally: Tally
) -> None:
    """`gone` has the ids of those of the `changed` uploads that are not to be read again."""
    runs = Run.objects.filter(artifacts__in=changed)
    run_ids = set(runs.values_list("id", flat=True))
    describing = set(Artifact.objects.filter(runs__in=runs).values_list("id", flat=True))
    earlier: dict[str, list[str]] = defaultdict(list)
    for key, id in Occurrence.objects.filter(run__in=runs).order_by("id").values_list(*_PAIR):
        earlier[key].append(id)
    touched = {id for ids in earlier.values() for id in ids}
    tally.watch(touched)
    existing = set(repo.findings.values_list("id", flat=True))

    for ids in chunks(run_ids):
        Run.objects.filter(id__in=ids).only("id").delete()
    announce(repo.pk, Subject.RUN, run_ids)
    git = GitView(repo)
    again = _read_again(sorted(describing.difference(gone)), git)
    former = {}
    for ids in chunks(again):
        read = Occurrence.objects.filter(run_id__in=ids).order_by("id")
        for pk, key, id in read.values_list("pk", *_PAIR):
            touched.add(id)
            if earlier[key]:
                former[pk] = earlier[key].pop(0)
    tally.runs += len(run_ids) - len(again)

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
        for id in (row.finding_id, former.get(row.pk, ""))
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


_PAIR = "key", "finding_id"


def _read_again(artifact_ids: Sequence[int], git: GitView) -> list[str]:
    """Gives the runs that these files describe now, and did not a moment ago."""
    runs: dict[str, None] = {}
    for pk in artifact_ids:
        Artifact.objects.filter(pk=pk).update(state=Artifact.State.PENDING)
        artifact = git.repo.artifacts.get(pk=pk)
        before = set(artifact.runs.values_list("id", flat=True))
        receipt = ingest(artifact, git)
        if receipt.state != Artifact.State.IMPORTED:
            cause = receipt.problems[0]
            raise UserError(f"Nothing was changed: {artifact.title} cannot be read again. {cause}")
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
