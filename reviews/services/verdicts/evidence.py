"""Store evidence, and update each finding's verdict to match it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from django.db import transaction

from reviews.domain.outcomes.verdicts import (
    Outcome,
    Proof,
    deciding,
    is_unread_reply,
    unmarked_outcome,
)
from reviews.models import Evidence, Finding, Subject
from reviews.models.bulk import chunks, insert
from reviews.moderation.counting import Folding, foldings, moderated_among
from reviews.queries.evidence import standing_evidence
from reviews.services.changes import announce

_UNFOLDED = Folding()


@transaction.atomic(savepoint=False)
def record(
    proofs: Mapping[str, Sequence[Proof]], replacing: tuple[str, ...] = (), retracted_by: str = ""
) -> None:
    """Store the evidence that is new or changed for these findings, and update their verdicts.

    Existing evidence whose key starts with one of `replacing` is retracted, unless it is given
    again.
    """
    for ids in chunks(proofs):
        standing = standing_evidence(ids)
        rows: list[dict[str, Any]] = []
        for finding_id in ids:
            known = {evidence.key: evidence for evidence in standing[finding_id]}
            for proof in {proof.key: proof for proof in proofs[finding_id]}.values():
                if not _says_the_same(known.pop(proof.key, None), proof):
                    rows.append(asdict(proof) | {"finding_id": finding_id, "retraction": False})
            rows += (
                _retraction(old, retracted_by)
                for key, old in known.items()
                if key.startswith(replacing)
            )
        insert(Evidence, rows)
        settle({row["finding_id"] for row in rows})


def _says_the_same(evidence: Evidence | None, proof: Proof) -> bool:
    return evidence is not None and (evidence.basis, evidence.outcome, evidence.reason) == (
        proof.basis,
        proof.outcome,
        proof.reason,
    )


def _retraction(evidence: Evidence, actor: str) -> dict[str, Any]:
    copied = {field.name: getattr(evidence, field.name) for field in fields(Proof)}
    copied["actor"] = actor or evidence.actor
    return copied | {"finding_id": evidence.finding_id, "retraction": True, "diff": ""}


def settle(finding_ids: Iterable[str]) -> None:
    """Recompute these findings' verdicts from their evidence. Call this inside a transaction."""
    for ids in chunks(finding_ids):
        standing, folded = standing_evidence(ids), foldings(ids)
        changed: dict[int, list[str]] = defaultdict(list)
        alike: dict[tuple[tuple[str, object], ...], list[str]] = defaultdict(list)
        stored = Finding.with_staged.filter(id__in=ids).values(
            *("id", "repo_id", "outcome", "basis", "reason"),
            *("unread_reply", "unmarked_outcome", "judge_asked", "suppressed", "suppressed_reason"),
        )
        for row in stored:
            given, folding = standing[row["id"]], folded.get(row["id"])
            counted = folding.counted(given) if folding else given
            verdict = _verdict(deciding(counted)) | (folding or _UNFOLDED).columns(given, row)
            verdict["unmarked_outcome"] = unmarked_outcome(counted)
            # The evidence has changed, so the judge must look again.
            verdict["judge_asked"] = False
            if not verdict.items() <= row.items():
                alike[tuple(verdict.items())].append(row["id"])
                changed[row["repo_id"]].append(row["id"])
        for items, found in alike.items():
            Finding.with_staged.filter(id__in=found).update(**dict(items))
        for repo_id, found in changed.items():
            announce(repo_id, Subject.FINDING, found)


def settle_moderated(finding_ids: Iterable[str]) -> None:
    """Restore the held-back state of findings that moderation folded.

    Call this after rewriting findings, which loses that state.
    """
    settle(moderated_among(finding_ids))


def _verdict(evidence: Evidence | None) -> dict[str, object]:
    unread = evidence is not None and is_unread_reply(evidence)
    if evidence is None or evidence.outcome == Outcome.OPEN:
        return {"outcome": Outcome.OPEN, "basis": "", "reason": "", "unread_reply": unread}
    said = {"outcome": evidence.outcome, "basis": evidence.basis, "reason": evidence.reason}
    return {**said, "unread_reply": False}
