"""Gather the verdicts that commits state: `Review-Verdict: FINDING_ID OUTCOME [reason]`."""

from collections import defaultdict

from reviews.domain.findings.identity import alias_key
from reviews.domain.outcomes.verdicts import Basis, Proof
from reviews.domain.progress import Progress
from reviews.formats.commit_message import stated_verdicts
from reviews.models import FindingKey, Repository
from reviews.models.bulk import chunks
from reviews.services.batches import in_batches
from reviews.services.verdicts import evidence


def read_verdict_trailers(repo: Repository, progress: Progress) -> None:
    """Record the verdict in every `Review-Verdict` trailer of the repository.

    All are read at each sync, because a commit may arrive before its finding. There are few of
    them.
    """
    stated: dict[str, list[Proof]] = defaultdict(list)
    for commit in repo.commits.filter(states_verdict=True).order_by("id"):
        for id, outcome, reason in stated_verdicts(commit.trailers):
            at, key = commit.committed_at, f"trailer:{commit.sha}"
            words = reason or f"Stated in commit {commit.sha[:7]}."
            stated[id].append(Proof(key, Basis.STATEMENT, outcome, at, commit.author[:200], words))
    for ids in chunks(stated):
        aliases = {alias_key(id): id for id in ids}
        merged = FindingKey.objects.filter(key__in=aliases, finding__repo=repo)
        now = {aliases[key]: id for key, id in merged.values_list("key", "finding_id")}
        now |= {id: id for id in repo.findings.filter(id__in=ids).values_list("id", flat=True)}
        proofs = {now[id]: stated[id] for id in now}
        in_batches(proofs.items(), lambda some: evidence.record(dict(some)))
