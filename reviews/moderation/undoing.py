"""Undo a fold or a whole rule. This only updates the acts, and a queued pass unfolds them."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.moderation.models import UNDOABLE, Act
from reviews.moderation.queueing import queue_pass
from reviews.services import audit, removal
from reviews.services.locks import lock_rows
from reviews.services.verdicts import evidence


@transaction.atomic
def undo_act(act: Act, actor: str) -> bool:
    """Unfold one comment for good. Return False unless it `can_be_undone`, so a repeat is safe.

    Its finding counts again at once. The act is `UNDOING` until the forge has been updated, and
    then `UNDONE`. If the forge refuses, `Act.error` says why, and it is retried.
    """
    if is_undone := bool(_undo(act.repo, Act.objects.filter(pk=act.pk), actor)):
        audit.log(actor, "moderation.undo", f"{act}: {act.rule}", act.repo)
    act.refresh_from_db()
    return is_undone


@transaction.atomic
def undo_rule(repo: Repository, rule_id: str, actor: str) -> int:
    """Undo all that a rule has folded, and stop it from folding more. Returns how many it undid.

    The policy is not changed. Until `resume_rule`, what the rule holds back is listed as left
    alone. Safe to call twice.
    """
    acts = repo.acts.filter(rule_id=rule_id)
    if not (rule := acts.values_list("rule", flat=True).first()):
        raise UserError(_("No rule with this ID has held back a comment here."))
    count = _undo(repo, acts, actor)
    stopped = {"rule": rule, "actor": actor[:200]}
    if repo.undone_rules.get_or_create(rule_id=rule_id, defaults=stopped)[1] or count:
        audit.log(actor, "moderation.undo_rule", f"{rule} ({count} to unfold)", repo)
    return count


@transaction.atomic
def resume_rule(repo: Repository, rule_id: str, actor: str) -> bool:
    """Let an undone rule fold new comments again. False if it was not undone.

    What was undone, or was posted meanwhile, stays visible.
    """
    lock_rows(repo)
    if not (undone := repo.undone_rules.filter(rule_id=rule_id).first()):
        return False
    undone.delete()
    audit.log(actor, "moderation.resume_rule", undone.rule, repo)
    return True


def _undo(repo: Repository, acts: QuerySet[Act], actor: str) -> int:
    removal.refuse_if_removing(repo)
    lock_rows(repo)
    acts = acts.filter(UNDOABLE)
    finding_ids = set(acts.exclude(finding=None).values_list("finding", flat=True))
    ended = {"ended_at": timezone.now(), "undone_by": actor[:200], "why": "", "error": ""}
    if count := acts.update(state=Act.State.UNDOING, **ended):
        evidence.settle(finding_ids)
        queue_pass(repo)
    return count
