"""Gather `code` evidence: what merged changes did with the flagged lines."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import Count, Max, Q

from reviews.domain.dates import UNDATED
from reviews.domain.findings.identity import digest
from reviews.domain.findings.threads import Placement
from reviews.domain.outcomes.readers import CODE
from reviews.domain.outcomes.verdicts import Basis, Outcome, Proof
from reviews.domain.progress import Progress
from reviews.gateways.git import objects
from reviews.gateways.git.clone import fetch
from reviews.gateways.git.process import GitError
from reviews.models import Evidence, Finding, Repository
from reviews.models.bulk import chunks
from reviews.queries.clones import existing_clone
from reviews.queries.evidence import standing_evidence
from reviews.services.batches import in_batches
from reviews.services.clones import remote_of
from reviews.services.cursors import advance
from reviews.services.locks import lock_rows
from reviews.services.rereading import read_once
from reviews.services.verdicts import evidence
from reviews.services.verdicts.comparison import Comparison
from reviews.services.verdicts.merges import Landing, Merges

KEY = "code:"
# A pull request shows which commit was reviewed, and which files changed afterwards.
COMPARABLE = Q(pull_request__isnull=False) | (~Q(commit="") & ~Q(path=""))


def weigh_code(repo: Repository, progress: Progress) -> None:
    _queue_for_this_reader(repo, progress)
    clone, tip = existing_clone(repo), repo.cursors.get("default_tip")
    if not clone or not tip or repo.cursors.get("code") == _state(repo):
        return
    columns = "id", "commit", "pull_request", "placement", "first_seen", "last_seen"
    waiting = list(_waiting(repo).values_list(*columns, named=True))
    merges = Merges(repo, clone, tip)
    numbers = {row.pull_request for row in waiting if row.pull_request}
    landings = merges.of_requests(numbers) if numbers else {}
    present = objects.look_up(clone, {row.commit for row in waiting if row.commit}, "commit")
    waits: dict[tuple[str, object], Landing | None] = {}
    heads: dict[tuple[Landing, datetime], str] = {}
    batches: dict[tuple[str, Landing], list[str]] = defaultdict(list)
    for row in waiting:
        landing = landings.get(row.pull_request or 0)
        if not row.pull_request and row.commit in present:
            if (key := (row.commit, row.first_seen)) not in waits:
                waits[key] = merges.after_the_wait(present[row.commit].sha, row.first_seen)
            landing = waits[key]
        if landing and not row.commit:
            if (posted := (landing, _written_at(row, landing))) not in heads:
                heads[posted] = merges.head_as_of(*posted) if posted[1] != UNDATED else ""
            batches[heads[posted], landing].append(row.id)
        elif landing:
            batches[row.commit, landing].append(row.id)
    failure, in_git = None, set(heads.values())
    for done, ((commit, landing), ids) in enumerate(batches.items()):
        progress("Comparing code", done, len(batches))
        sha = present[commit].sha if commit in present else commit if commit in in_git else ""
        sha = sha or _fetched(repo, clone, commit)
        try:
            for some in chunks(ids):
                _judge(repo, clone, sha, landing, some)
        except GitError as error:
            failure = error
    if failure:
        raise failure
    advance(repo, code=_state(repo))


def _queue_for_this_reader(repo: Repository, progress: Progress) -> None:
    """Queue the findings to be compared again, once for each version of the code reader.

    Their old evidence applies until it is replaced.
    """

    def queue(ids: list[str]) -> None:
        for some in chunks(ids):
            Finding.objects.filter(id__in=some).update(code_checked=False)

    read_once(repo, CODE, repo.findings.filter(COMPARABLE, code_checked=True), queue, progress)


def _written_at(finding: Any, landing: Landing) -> datetime:
    """When a finding that names no commit was made. `UNDATED` if that cannot be trusted."""
    if finding.placement != Placement.REPORT:
        written: datetime = finding.first_seen
        return written
    # A report that states no time is dated by its upload, which may be long after the review.
    return finding.last_seen if finding.last_seen < landing.at else UNDATED


def rests_on(standing: Iterable[Evidence], commits: Collection[str]) -> bool:
    """Whether a finding's code evidence, if it has any, was read at one of these commits."""
    reasons = (item.reason for item in standing if item.key == KEY)
    return all(any(_compared(commit) in reason for commit in commits) for reason in reasons)


def _compared(commit: str) -> str:
    return f"({commit[:7]} → "


def compared_commits(code: Evidence) -> tuple[str, str] | None:
    """Read the reviewed commit and the merged commit from the end of code evidence's reason."""
    found = re.search(r"\(([0-9a-f]{7}) → ([0-9a-f]{7})\)", code.reason)
    return (found[1], found[2]) if found else None


def retract(finding_ids: Iterable[str], actor: str) -> None:
    """Withdraw these findings' code evidence. The next sync compares their code again."""
    for ids in chunks(finding_ids):
        evidence.record({id: [] for id in ids}, (KEY,), actor)
        Finding.objects.filter(COMPARABLE, id__in=ids).update(code_checked=False)


def _waiting(repo: Repository) -> Any:
    return repo.findings.filter(code_checked=False)


def _state(repo: Repository) -> str:
    """A fingerprint of the repository. While it is unchanged, nothing new can have been merged."""
    waiting = _waiting(repo).aggregate(Count("id"), Max("id"), Max("commit"))
    merged = repo.requests.filter(state="merged").count()
    return digest(repo.cursors["default_tip"], CODE, merged, settings.CODE_WAIT_DAYS, waiting)


def _fetched(repo: Repository, clone: Path, commit: str) -> str:
    """Try to fetch a commit that a force-push replaced. Forges still serve those by SHA."""
    if len(commit) >= 40:
        with suppress(GitError):
            fetch(clone, remote_of(repo), [f"{commit}:refs/reviewed/{commit}"])
            return commit
    return ""


def _judge(repo: Repository, clone: Path, commit: str, landing: Landing, ids: list[str]) -> None:
    findings = list(Finding.objects.filter(id__in=ids))
    if not commit:
        # What was read while git still had the commit beats what a comment's hunk can show.
        standing = standing_evidence(ids)
        findings = [one for one in findings if all(e.key != KEY for e in standing[one.id])]
    stored = repo.comments.filter(source_id__in=[finding.source_id for finding in findings])
    comments = {comment.source_id: comment.record for comment in stored}
    comparison = Comparison(clone, commit, landing, (finding.path for finding in findings))
    proofs: dict[str, list[Proof]] = {}
    for finding in findings:
        if found := comparison.judge(finding, comments.get(finding.source_id)):
            reason = f"{found.reason} {_compared(finding.commit or commit)}{landing.end[:7]})"
            said = found.outcome, landing.at, "git", reason, "", found.diff
            proofs[finding.id] = [Proof(KEY, Basis.CODE, *said, CODE, found.confidence)]
        elif comparison.has_file(finding.path):
            proofs[finding.id] = []
    unsure = {id for id, given in proofs.items() if given and given[0].outcome == Outcome.OPEN}

    def write(some: list[str]) -> None:
        lock_rows(repo)
        evidence.record({id: proofs[id] for id in some if id in proofs}, (KEY,))
        Finding.objects.filter(id__in=some).update(code_checked=True)
        Finding.objects.filter(id__in=unsure.intersection(some)).update(judge_asked=False)

    in_batches(ids, write)
