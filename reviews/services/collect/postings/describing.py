"""Recompute findings' columns from all the threads that raised them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from reviews.domain.dates import UNDATED
from reviews.domain.findings.repeats import turn_of
from reviews.domain.findings.threads import Placement
from reviews.domain.outcomes.threads import KEY_PREFIXES, THREADLESS_KEYS, key_in_thread
from reviews.domain.outcomes.verdicts import Proof
from reviews.formats.parsing import Problems
from reviews.models import Finding, Occurrence, Posting, Repository
from reviews.models.bulk import chunks
from reviews.models.columns import week_of
from reviews.queries.threads import threads_of
from reviews.services.collect.postings.reading import Said, said_in
from reviews.services.collect.summary import save_findings, summarise
from reviews.services.verdicts import evidence

_UNPOSTED = {"source_id": "", "placement": Placement.REPORT, "deleted": False}
# A report that names no commit says too little to compare code with, so its comment says where.
_ANCHOR = "commit", "line_start", "line_end"


def describe(repo: Repository, finding_ids: Iterable[str]) -> None:
    """Update these findings from their threads. One from a report keeps the report's text."""
    for ids in chunks(sorted(finding_ids)):
        said = _said_of(repo, ids)
        reported = reported_among(ids)
        rows = [_together(said[id]) | {"id": id} for id in said if id not in reported]
        save_findings(repo, rows)
        summarise(repo, reported)
        Finding.objects.filter(id__in=reported - said.keys()).update(**_UNPOSTED)
        for finding in Finding.objects.filter(id__in=reported & said.keys()):
            _add_threads(finding, _together(said[finding.id]))
        given = {id: _proofs(id, said.get(id, ())) for id in {*said, *reported}}
        evidence.record(given, replacing=KEY_PREFIXES)


def reported_among(finding_ids: Sequence[str]) -> set[str]:
    made = Occurrence.objects.filter(finding_id__in=finding_ids, run__staged=False)
    return set(made.values_list("finding", flat=True).distinct())


def _said_of(repo: Repository, finding_ids: Sequence[str]) -> dict[str, list[Said]]:
    postings = Posting.objects.filter(finding_id__in=finding_ids)
    owners = dict(postings.values_list("thread_id", "finding"))
    said = defaultdict(list)
    for some in chunks(owners):
        for thread_id, one in said_in(repo, threads_of(repo, some), Problems()).items():
            said[owners[thread_id]].append(one)
    return {id: sorted(many, key=lambda one: turn_of(one.raised)) for id, many in said.items()}


def _together(said: Sequence[Said]) -> dict[str, Any]:
    first_seen = min({one.row["first_seen"] for one in said} - {UNDATED}, default=UNDATED)
    return said[0].row | {
        "first_seen": first_seen,
        "week": week_of(first_seen),
        "last_seen": max(one.row["last_seen"] for one in said),
        "times_seen": len(said),
        "deleted": all(one.row["deleted"] for one in said),
    }


def _add_threads(finding: Finding, posted: dict[str, Any]) -> None:
    columns = {name: posted[name] for name in _UNPOSTED}
    columns["url"] = posted["url"] or finding.url
    # A run and the comment that it posted are one sighting.
    columns["times_seen"] = max(finding.times_seen, posted["times_seen"])
    if UNDATED < posted["first_seen"] < finding.first_seen:
        columns |= {name: posted[name] for name in ("first_seen", "week")}
    columns["last_seen"] = max(finding.last_seen, posted["last_seen"])
    if not finding.pull_request:
        columns |= {name: posted[name] for name in ("pull_request", "change")}
        columns["code_checked"] = finding.code_checked and not posted["pull_request"]
    if not finding.commit and posted["commit"] and posted["line_start"]:
        columns |= {name: posted[name] for name in _ANCHOR} | {"code_checked": False}
    columns["code"] = finding.code or posted["code"]
    Finding.objects.filter(id=finding.id).update(**columns)


def _proofs(finding_id: str, said: Iterable[Said]) -> list[Proof]:
    return [
        replace(proof, key=key_in_thread(proof.key, one.raised.thread_id))
        if one.row["id"] != finding_id and proof.key in THREADLESS_KEYS
        else proof
        for one in said
        for proof in one.proofs
    ]
