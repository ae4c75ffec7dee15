"""Describe each finding by its latest occurrence."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Count, F, Max, Min, Q

from reviews.domain.findings.records import Claim, reviewer_of
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.outcomes.categories import infer_category
from reviews.domain.outcomes.gist import gist_of
from reviews.domain.policy.noise import change_of
from reviews.models import Finding, Occurrence, Repository, Run, Subject
from reviews.models.bulk import chunks, insert
from reviews.models.columns import week_of
from reviews.services.changes import announce

_COPIED = Claim.model_fields.keys() - {"statements", "agreed_by", "misread_as", "base"}


def finding_row(claim: Claim, first_seen: datetime, last_seen: datetime) -> dict[str, Any]:
    """The columns of a finding that follow from what was claimed, and when."""
    row = {name: getattr(claim, name) for name in _COPIED}
    return row | {
        "line_end": claim.line_start and max(claim.line_start, claim.line_end or 0),
        "category": claim.category or infer_category(claim.message, claim.path, claim.rule),
        "gist": gist_of(claim.message, claim.rule),
        "category_inferred": claim.category is None,
        "first_seen": first_seen,
        "last_seen": last_seen,
        "week": week_of(first_seen),
    }


def save_findings(repo: Repository, rows: list[dict[str, Any]]) -> None:
    for row in rows:
        row["repo_id"], row["judge_asked"] = repo.pk, False
        row["directory"] = "/".join(row["path"].split("/")[:-1][:2])
        row["code_checked"] = not (row["commit"] and row["path"] and row["line_start"])
    insert(Finding, rows, replace_on=["id"])
    saved = Finding.objects.filter(id__in=[row["id"] for row in rows])
    saved.filter(category_inferred=True).exclude(category_judged="").update(
        category=F("category_judged")
    )
    saved.exclude(category_manual="").update(category=F("category_manual"), category_inferred=False)
    announce(repo.pk, Subject.FINDING, (row["id"] for row in rows))


def summarise(repo: Repository, finding_ids: Iterable[str]) -> None:
    for ids in chunks(sorted(finding_ids)):
        occurrences = Occurrence.objects.filter(finding_id__in=ids)
        totals = {
            total["latest"]: total
            for total in occurrences.values("finding_id").annotate(
                latest=Max("rank"),
                first=Min("run__seen_at"),
                last=Max("run__seen_at"),
                times=Count("id"),
                shown=Count("id", filter=Q(suppressed=False)),
                present=Count("id", filter=Q(absent=False)),
                any_code=Max("code"),
            )
        }
        latest = list(occurrences.filter(rank__in=totals))
        runs = Run.objects.defer("summary", "warnings").in_bulk({row.run_id for row in latest})
        save_findings(repo, [_row(row, runs[row.run_id], totals[row.rank]) for row in latest])


def _row(occurrence: Occurrence, run: Run, total: Any) -> dict[str, Any]:
    claim = Claim.model_validate(occurrence.claim)
    return finding_row(claim, total["first"], total["last"]) | {
        "id": occurrence.finding_id,
        "reviewer": reviewer_of(claim, run),
        "model": claim.model or (run.model if claim.reviewer_kind == ReviewerKind.AI else ""),
        "path": occurrence.path,
        "code": occurrence.code or total["any_code"],
        "commit": run.commit,
        "branch": run.branch,
        "pull_request": run.pull_request,
        "change": change_of(run.pull_request, run.commit, run.id),
        "policy_version": run.policy_version,
        "changed_lines": run.changed_lines,
        "times_seen": total["times"],
        "suppressed": not total["shown"],
        "absent": not total["present"],
    }
