"""Record and undo the verdicts and categories that maintainers set."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import uuid4

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.findings.taxonomy import Category
from reviews.domain.outcomes.verdicts import Basis, Outcome, Proof, deciding
from reviews.domain.redaction import redact
from reviews.models import Evidence, Finding, Repository, Subject
from reviews.queries.evidence import standing_evidence
from reviews.services import audit
from reviews.services.changes import announce
from reviews.services.locks import lock_rows
from reviews.services.verdicts import evidence

MAX_REASON_CHARS = 4000
KEY = "manual:"


@dataclass
class Ruling:
    """The result of a manual verdict: which findings were changed, and which had a conflict."""

    key: str
    """The key of the new evidence, to pass to `undo`."""
    decided: list[Finding] = field(default_factory=list)
    overruled: dict[Finding, Evidence] = field(default_factory=dict)
    """The decided findings that had another person's verdict, with that verdict."""
    clashes: dict[Finding, Evidence] = field(default_factory=dict)
    """Findings that were left alone, with the verdict that the person had not seen."""


class Categorised(NamedTuple):
    """The columns of a finding that correcting its category changes."""

    category: str
    category_manual: str
    category_inferred: bool


def set_verdict(findings: Sequence[Finding], outcome: Outcome, actor: str, reason: str = "") -> str:
    """Give findings a manual verdict, and return the key that `undo` takes. Safe to call twice."""
    return rule(findings, outcome, actor, reason).key


@transaction.atomic
def rule(
    findings: Sequence[Finding],
    outcome: Outcome,
    actor: str,
    reason: str = "",
    seen: Collection[str] | None = None,
) -> Ruling:
    """Record a verdict, unless it repeats the one that this person has just given.

    `seen` holds the keys of the verdicts that the person was shown. When it is given, a finding
    that has any other manual verdict is left alone.
    """
    if len(reason) > MAX_REASON_CHARS:
        raise UserError(f"A reason has at most {MAX_REASON_CHARS:,} characters.")
    words = redact(storable(reason.strip()))
    _lock(findings)
    standing = standing_evidence(finding.id for finding in findings)
    ruling, repeated = Ruling(KEY + uuid4().hex), []
    for finding in findings:
        old = deciding(item for item in standing[finding.id] if item.basis == Basis.MANUAL)
        if old and (old.actor, old.outcome, old.reason) == (actor, outcome, words):
            repeated.append(old.key)
        elif old and old.outcome != Outcome.OPEN:
            if seen is not None and old.key not in seen:
                ruling.clashes[finding] = old
                continue
            if old.actor != actor:
                ruling.overruled[finding] = old
        ruling.decided.append(finding)
    if len(repeated) == len(ruling.decided) and len(set(repeated)) == 1:
        ruling.key = repeated[0]
    else:
        proof = Proof(ruling.key, Basis.MANUAL, outcome, timezone.now(), actor, words)
        _log(ruling.decided, actor, "verdict.set", outcome)
        evidence.record({finding.id: [proof] for finding in ruling.decided})
    return ruling


@transaction.atomic
def undo(findings: Sequence[Finding], actor: str, key: str = KEY) -> list[Finding]:
    """Retract one manual verdict, or by default all of them, so that the earlier evidence decides.

    Returns the findings that had such a verdict.
    """
    if not key.startswith(KEY):
        raise UserError(_("Only a manual verdict can be undone. Set one to overrule the others."))
    _lock(findings)
    standing = standing_evidence(finding.id for finding in findings)
    undone = [f for f in findings if any(item.key.startswith(key) for item in standing[f.id])]
    _log(undone, actor, "verdict.undo", "undone")
    evidence.record({finding.id: [] for finding in undone}, (key,), retracted_by=actor)
    return undone


@transaction.atomic
def set_category(findings: Sequence[Finding], category: Category, actor: str) -> None:
    _lock(findings)
    _categorise(findings, Categorised(category, category, False), actor, "category.set")


@transaction.atomic
def correct_category(
    finding: Finding, category: Category, actor: str, seen: str = ""
) -> tuple[Categorised, bool]:
    """Set a category from a page. Returns the previous state, and whether the category is now set.

    Nothing changes if someone else has corrected it since this person was shown `seen`.
    """
    before = _locked_category(finding)
    if seen and before.category_manual not in ("", seen, category):
        return before, False
    if before.category_manual != category:
        set_category([finding], category, actor)
    return before, True


@transaction.atomic
def restore_category(finding: Finding, given: Category, before: Categorised, actor: str) -> bool:
    """Take back the correction to `given`. False if the category has been changed since."""
    if _locked_category(finding).category_manual != given:
        return False
    _categorise([finding], before, actor, "category.undo")
    return True


def _locked_category(finding: Finding) -> Categorised:
    lock_rows(finding.repo)
    finding.refresh_from_db(fields=Categorised._fields)
    return Categorised(finding.category, finding.category_manual, finding.category_inferred)


def _categorise(findings: Sequence[Finding], state: Categorised, actor: str, action: str) -> None:
    _log(findings, actor, action, state.category)
    for finding in findings:
        Finding.objects.filter(id=finding.id).update(**state._asdict())
        announce(finding.repo_id, Subject.FINDING, [finding.id])


def _repositories(findings: Iterable[Finding]) -> list[Repository]:
    """The findings' repositories in a fixed order, so that locking them cannot deadlock."""
    return sorted({finding.repo for finding in findings}, key=lambda repo: repo.pk)


def _lock(findings: Sequence[Finding]) -> None:
    for repo in _repositories(findings):
        lock_rows(repo)


def _log(findings: Sequence[Finding], actor: str, action: str, value: str) -> None:
    for repo in _repositories(findings):
        ids = " ".join(finding.id for finding in findings if finding.repo_id == repo.pk)
        audit.log(actor, action, f"{value}: {ids}", repo)
