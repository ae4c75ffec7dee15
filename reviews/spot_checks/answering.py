"""Record what a person says of a drawn finding, and choose the next one for them."""

from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from reviews.domain.outcomes.verdicts import Basis, Outcome, deciding
from reviews.models import Evidence
from reviews.queries.evidence import standing_evidence
from reviews.services.locks import lock_rows
from reviews.services.verdicts import manual
from reviews.spot_checks.drawing import log
from reviews.spot_checks.models import Answer, SpotCheck, SpotPick

# How long a finding stays reserved for the person who was sent to it.
HELD_FOR = timedelta(minutes=10)


class Result(NamedTuple):
    """Whether an answer was recorded, and any other person's verdict that it conflicts with."""

    is_recorded: bool
    """False if someone else gave an answer that this person had not seen."""
    rival: Evidence | None = None
    """Another person's manual verdict, which differs and was left standing on the finding."""


@transaction.atomic
def answer(
    pick: SpotPick,
    given: Answer,
    actor: str,
    reason: str = "",
    seen: str | None = None,
    overrules: str = "",
) -> Result:
    """Record the answer, and make it the finding's manual verdict. Safe to call twice.

    `seen` is the pick's `state` as the person saw it. `overrules` is the key of a manual verdict
    that they chose to replace. Without `seen`, any other answer or verdict is replaced.
    """
    _lock(pick)
    if pick.answer and pick.actor != actor and seen not in (None, pick.state):
        return Result(is_recorded=False)
    is_repeat = (pick.answer, pick.actor) == (given, actor)
    if is_repeat and pick.verdict_key and not reason:
        return Result(is_recorded=True)
    _retract(pick, actor)
    rival = None
    if given.outcome:
        standing = standing_evidence([pick.finding_id])[pick.finding_id]
        old = deciding(item for item in standing if item.basis == Basis.MANUAL)
        # The page hides verdicts, so the person has seen none but their own.
        known = [overrules, old.key if old and old.actor == actor else ""]
        # One that agrees is left as it is, with its reason.
        if not old or Outcome(old.outcome) != given.outcome or reason:
            agreed = [old.key] if old and old.outcome == given else []
            shown = None if seen is None else known + agreed
            ruling = manual.rule([pick.finding], given.outcome, actor, reason, shown)
            rival = ruling.clashes.get(pick.finding)
            pick.verdict_key = "" if rival or (old and old.key == ruling.key) else ruling.key
    pick.answer, pick.actor, pick.touched_at = given, actor, timezone.now()
    pick.save()
    if not is_repeat:
        log(pick.spot_check, actor, "answer", f"finding {pick.number}, {given}")
    return Result(True, rival)


@transaction.atomic
def take_back(pick: SpotPick, actor: str, seen: str | None = None) -> bool:
    """Remove the answer and its verdict. False if there is none, or not the one that was seen."""
    _lock(pick)
    if not pick.answer or seen not in (None, pick.state):
        return False
    _retract(pick, actor)
    pick.answer, pick.actor, pick.touched_at = "", actor, timezone.now()
    pick.save()
    log(pick.spot_check, actor, "undo", f"finding {pick.number}")
    return True


def _lock(pick: SpotPick) -> None:
    lock_rows(pick.finding.repo)
    pick.refresh_from_db()


def _retract(pick: SpotPick, actor: str) -> None:
    if pick.verdict_key:
        manual.undo([pick.finding], actor, pick.verdict_key)
        pick.verdict_key = ""


def next_for(check: SpotCheck, actor: str) -> SpotPick | None:
    """Choose and reserve this person's next finding, preferring one that nobody else has open."""
    now, unanswered = timezone.now(), check.sample.filter(answer="")
    free = unanswered.filter(Q(actor__in=("", actor)) | Q(touched_at__lt=now - HELD_FOR))
    for pick in free:
        if free.filter(pk=pick.pk).update(actor=actor, touched_at=now):
            return pick
    return unanswered.first()
