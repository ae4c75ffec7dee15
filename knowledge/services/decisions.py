"""Record, edit and delete decisions, and add them to a policy's draft."""

from collections.abc import Sequence
from copy import copy
from typing import Annotated

from django.db import transaction
from django.utils.translation import gettext as _
from pydantic import Field

from knowledge.models import Decision
from knowledge.queries.decisions import (
    MAX_TITLE_CHARS,
    all_decisions,
    drafted,
    kind_of,
    recorded_from,
)
from knowledge.services.policy_entries import Slot, silenced_ids
from knowledge.services.policy_moves import Move, moving
from reviews.domain.errors import UserError
from reviews.domain.findings.titles import below_title, heading_of
from reviews.domain.policy.schema import Data, Part
from reviews.domain.policy.values import Globs, Prose, Words
from reviews.domain.redaction import redact
from reviews.formats.config import policy_file
from reviews.models import Finding, Repository, Subject
from reviews.services import audit
from reviews.services.changes import announce
from reviews.services.locks import lock_rows
from reviews.services.policy import drafts

MAX_REASON_CHARS = 20_000


class _Wording(Part):
    title: Annotated[Words, Field(max_length=MAX_TITLE_CHARS)]
    reason: Annotated[Prose, Field(max_length=MAX_REASON_CHARS)]
    paths: Globs


def _tidy(decision: Decision) -> None:
    given = {name: getattr(decision, name) for name in _Wording.model_fields}
    wording = policy_file.validated(_Wording, given)
    decision.title = redact(" ".join(wording.title.split()))[:MAX_TITLE_CHARS]
    decision.reason, decision.paths = redact(wording.reason), list(wording.paths)


def moves_of(
    decision: Decision, sources: Sequence[Finding] = (), supersedes: Decision | None = None
) -> list[Move]:
    """What saving the decision would do to the drafts that hold it, or the one it supersedes."""
    stored = Decision.objects.filter(pk=decision.pk).first()
    if not (earlier := stored or supersedes) or decision.superseded_by_id:
        return []
    _tidy(saved := copy(decision))
    saved.key = saved.key or earlier.key
    saved.kind = saved.kind if stored else _first_kind(saved, sources, supersedes)
    return [Move(slot_of(saved), earlier.entry, _sendable(saved))]


def save(
    decision: Decision,
    actor: str,
    sources: Sequence[Finding] = (),
    supersedes: Decision | None = None,
) -> Decision:
    """Save a decision, and update the drafts that hold it.

    Safe to call twice: if a new decision duplicates a current one, the existing one is returned.
    """
    with moving(moves_of(decision, sources, supersedes), actor) as moves:
        return _store(decision, actor, sources, supersedes, moves)


def _store(
    decision: Decision,
    actor: str,
    sources: Sequence[Finding],
    supersedes: Decision | None,
    moves: list[Move],
) -> Decision:
    _tidy(decision)
    decision.author = decision.author or actor
    if any(other.repo_id != decision.repo_id for other in (*sources, supersedes) if other):
        raise UserError(_("A decision and its findings must belong to one repository."))
    lock_rows(decision.repo)
    stored = Decision.objects.filter(pk=decision.pk).first()
    if not stored:
        decision.kind = _first_kind(decision, sources, supersedes)
        if twin := _twin_of(decision, supersedes):
            twin.sources.add(*sources)
            return twin
    _write(decision, sources, supersedes)
    if supersedes:
        standing = Decision.objects.filter(pk=supersedes.pk, superseded_by=None)
        if stored or not standing.update(superseded_by=decision):
            raise UserError(_("A decision can be superseded only once, by a new decision."))
    if (earlier := stored or supersedes) and not decision.superseded_by_id:
        moves.append(Move(slot_of(decision), earlier.entry, _sendable(decision)))
    _changed(decision, actor, "decision.save")
    return decision


def _write(decision: Decision, sources: Sequence[Finding], old: Decision | None = None) -> None:
    decision.save()
    decision.key = decision.key or (old.key if old else f"decision-{decision.pk}")
    decision.save(update_fields=["key"])
    decision.sources.add(*sources, *(old.sources.all() if old else ()))


def _first_kind(decision: Decision, sources: Sequence[Finding], old: Decision | None) -> str:
    if decision.kind != Decision.Kind.UNDECIDED:
        return decision.kind
    if sources:
        return kind_of(sources)
    return old.kind if old else Decision.Kind.SETTLED


def _twin_of(decision: Decision, supersedes: Decision | None) -> Decision | None:
    same = {name: getattr(decision, name) for name in ("repo", "kind", *_Wording.model_fields)}
    twins = Decision.objects.filter(**same, superseded_by=None)
    return (twins.filter(supersedes=supersedes) if supersedes else twins).first()


@transaction.atomic
def record(sources: Sequence[Finding], actor: str) -> Decision:
    """Record findings as a decision in their threads' words, or return the existing decision."""
    if not sources:
        raise UserError(_("Choose at least one finding."))
    lock_rows(repo := sources[0].repo)
    return recorded_from(sources) or save(Decision(repo=repo, **drafted(sources)), actor, sources)


@transaction.atomic
def propose(repo: Repository, text: str, actor: str, finding_id: str = "") -> str:
    """Record an undecided decision from free text, and return its URL.

    Reviewers are not told of it until a maintainer chooses its kind and sends it to the policy.
    """
    sources = list(repo.findings.filter(id=finding_id))
    title = heading_of(text) or text[:MAX_TITLE_CHARS]
    decision = Decision(repo=repo, title=title, author=actor)
    decision.reason = "" if text == title else below_title(text, title)[:MAX_REASON_CHARS]
    _tidy(decision)
    lock_rows(repo)
    if twin := _twin_of(decision, None):
        return twin.get_absolute_url()
    _write(decision, sources)
    _changed(decision, actor, "decision.propose")
    return decision.get_absolute_url()


def remove(decision: Decision, actor: str) -> None:
    """Delete a decision. One that it superseded passes to its successor, or applies again."""

    def leaving() -> list[Move]:
        if decision.superseded_by_id:
            return []
        return [Move(slot_of(decision), decision.entry, entry_without(decision))]

    with moving(leaving(), actor) as moves:
        lock_rows(decision.repo)
        moves += leaving()
        _changed(decision, actor, "decision.remove")
        decision.supersedes.update(superseded_by=decision.superseded_by)
        decision.delete()


def send_to_policy(decision: Decision, actor: str) -> None:
    if decision.superseded_by_id:
        raise UserError(_("A later decision supersedes this one. Send that instead."))
    if not (entry := _sendable(decision)):
        raise UserError(
            _("First choose what reviewers are told: to look for this, or not to raise it again.")
        )
    drafts.add_to_draft(decision.repo, {"decisions": [entry]}, actor)


def slot_of(decision: Decision) -> Slot:
    return Slot("decisions", decision.key, decision.repo)


def entry_without(decision: Decision) -> Data | None:
    """Return the policy entry that replaces a deleted decision: that of the one it superseded."""
    earlier = decision.supersedes.first()
    return _sendable(earlier) if earlier else None


def policy_warnings(decision: Decision) -> list[str]:
    """Describe each draft or version whose copy of this decision differs from it."""
    return [] if decision.superseded_by_id else slot_of(decision).warnings(_sendable(decision))


def wrongly_silenced(repo: str = "") -> list[Decision]:
    """Decisions that are not settled, though a policy or its draft says not to raise them."""
    unsettled = all_decisions(repo).filter(superseded_by=None).exclude(kind=Decision.Kind.SETTLED)
    silenced = silenced_ids({decision.repo for decision in unsettled})
    return [decision for decision in unsettled if (decision.repo, decision.key) in silenced]


def _sendable(decision: Decision) -> Data | None:
    return None if decision.kind == Decision.Kind.UNDECIDED else decision.entry


def _changed(decision: Decision, actor: str, action: str) -> None:
    ids = [decision.pk, *decision.supersedes.values_list("pk", flat=True)]
    announce(decision.repo_id, Subject.DECISION, map(str, ids))
    audit.log(actor, action, decision.title, decision.repo)
