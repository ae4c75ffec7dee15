"""Fill in each finding's columns from its latest occurrence."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, F, Max, Min, Q

from reviews.domain.findings.accounts import Named, Roster
from reviews.domain.findings.records import Claim, reviewer_of
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.outcomes.categories import infer_category
from reviews.domain.outcomes.gist import gist_of
from reviews.domain.policy.noise import change_of
from reviews.models import Finding, Occurrence, Repository, Run, Subject
from reviews.models.bulk import chunks, insert
from reviews.models.columns import week_of
from reviews.reviewers.roster import current_roster
from reviews.services.changes import announce
from reviews.services.collect.anchor import Place
from reviews.services.collect.matching import Seen
from reviews.services.verdicts.evidence import settle_moderated

_COPIED = Claim.model_fields.keys() - {"statements", "agreed_by", "step", "misread_as", "base"}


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
    insert_findings(repo, rows)
    for ids in chunks(row["id"] for row in rows):
        saved = Finding.objects.filter(id__in=ids)
        judged = saved.filter(category_inferred=True).exclude(category_judged="")
        judged.update(category=F("category_judged"))
        corrected = saved.exclude(category_manual="")
        corrected.update(category=F("category_manual"), category_inferred=False)
        settle_moderated(ids)
    announce(repo.pk, Subject.FINDING, (row["id"] for row in rows))


def insert_findings(repo: Repository, rows: list[dict[str, Any]]) -> None:
    """Insert new findings, with no manual or judged category. The change log is not written."""
    roster = current_roster() if rows else Roster()
    for row in rows:
        if roster.stated and "account" in row:
            guess = Named(row["reviewer"], row["reviewer_kind"])
            row["reviewer"], row["reviewer_kind"] = roster.named(row["account"], guess)
        row["repo_id"], row["judge_asked"] = repo.pk, False
        row["directory"] = _directory_of(row["path"])
        # Those that `verdicts.code.COMPARABLE` selects wait for their code to be compared.
        row["code_checked"] = not (row["pull_request"] or (row["commit"] and row["path"]))
    insert(Finding, rows, replace_on=["id"])


def _directory_of(path: str) -> str:
    """The first two folders of a path, which rates are grouped by."""
    *folders, _file_name = path.split("/")
    return "/".join(folders[:2])


class _Totals(NamedTuple):
    """Totals over all the occurrences of a finding."""

    latest: str
    first: datetime
    last: datetime
    times: int
    shown: int
    present: int
    any_code: str


def summarise(repo: Repository, finding_ids: Iterable[str]) -> None:
    """Recompute these findings' columns from all their stored occurrences."""
    for ids in chunks(sorted(finding_ids)):
        occurrences = Occurrence.objects.filter(finding_id__in=ids)
        summed = occurrences.values("finding_id").annotate(
            latest=Max("rank"),
            first=Min("run__seen_at"),
            last=Max("run__seen_at"),
            times=Count("id"),
            shown=Count("id", filter=Q(suppressed=False)),
            present=Count("id", filter=Q(absent=False)),
            any_code=Max("code"),
        )
        totals = {total[0]: _Totals(*total) for total in summed.values_list(*_Totals._fields)}
        latest = list(occurrences.filter(rank__in=totals))
        runs = Run.with_staged.defer("summary", "warnings").in_bulk({row.run_id for row in latest})
        rows = []
        for row in latest:
            claim, place = Claim.model_validate(row.claim), Place(row.path, row.code)
            rows.append(_row(row.finding_id, claim, place, runs[row.run_id], totals[row.rank]))
        save_findings(repo, rows)


def described(finding_id: str, seen: Sequence[Seen]) -> dict[str, Any]:
    """The row of a finding that has just these occurrences."""
    ranks = [one.rank for one in seen]
    dates = [one.run.seen_at for one in seen]
    totals = _Totals(
        latest=max(ranks),
        first=min(dates),
        last=max(dates),
        times=len(seen),
        shown=sum(not one.claim.suppressed for one in seen),
        present=sum(not one.claim.absent for one in seen),
        any_code=max(one.place.code for one in seen),
    )
    latest = seen[ranks.index(totals.latest)]
    return _row(finding_id, latest.claim, latest.place, latest.run, totals)


# What `continued` needs of a stored finding.
SO_FAR = (
    *("id", "rank", "code", "commit", "path", "pull_request"),
    *("times_seen", "first_seen", "last_seen", "suppressed", "absent"),
)


def continued(
    stored: Mapping[str, Any], added: Mapping[str, Any], seen: Sequence[Seen]
) -> dict[str, Any] | None:
    """Compute a finding's row after adding `seen`, without reading its older occurrences.

    `added` is what `described` returns for `seen`. None means that the older occurrences are needed
    after all, because they decide which code the finding shows.
    """
    if stored["rank"] is None:
        return None
    is_latest = added["rank"] > stored["rank"]
    if is_latest:
        is_settled = not stored["code"] or max(seen, key=lambda one: one.rank).place.code != ""
    else:
        is_settled = all(one.place.code in ("", stored["code"]) for one in seen)
    if not is_settled:
        return None
    first_seen = min(stored["first_seen"], added["first_seen"])
    return {
        **(added if is_latest else stored),
        "first_seen": first_seen,
        "week": week_of(first_seen),
        "last_seen": max(stored["last_seen"], added["last_seen"]),
        "times_seen": stored["times_seen"] + added["times_seen"],
        "suppressed": stored["suppressed"] and added["suppressed"],
        "absent": stored["absent"] and added["absent"],
    }


def _row(finding_id: str, claim: Claim, place: Place, run: Run, totals: _Totals) -> dict[str, Any]:
    return finding_row(claim, totals.first, totals.last) | {
        "id": finding_id,
        "rank": totals.latest,
        **dict.fromkeys(["account", "reviewer"], reviewer_of(claim, run)),
        "model": claim.model or (run.model if claim.reviewer_kind == ReviewerKind.AI else ""),
        "path": place.path,
        "code": place.code or totals.any_code,
        "commit": run.commit,
        "branch": run.branch,
        "pull_request": run.pull_request,
        "change": change_of(run.pull_request, run.commit, run.id),
        "policy_version": run.policy_version,
        "changed_lines": run.changed_lines,
        "times_seen": totals.times,
        "suppressed": not totals.shown,
        "absent": not totals.present,
    }
