"""Switch moderation for a reviewer, and change a repository's settings. Nothing calls a forge."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count
from django.utils import timezone
from django.utils.translation import gettext as _

from reviews.bot.forge import connection_of
from reviews.domain.errors import UserError
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.threads import Placement
from reviews.domain.limits import MAX_NAME_CHARS
from reviews.domain.policy.noise import bare_reviewer
from reviews.models import Repository
from reviews.moderation.models import Act, Mode, Moderation
from reviews.moderation.queueing import queue_pass
from reviews.moderation.reach import Switches
from reviews.services import audit, removal
from reviews.services.locks import lock_rows


class ReviewerRow(NamedTuple):
    """One bot in a repository, with its moderation mode and how much it has posted."""

    reviewer: str
    mode: Mode
    since: datetime | None
    """Its comments from before this time are not moderated."""
    inline: int
    """How many threads it has opened, which can be folded."""
    elsewhere: int
    """How many times it has raised a finding in a review's body or a check, which cannot."""


def moderation_of(repo: Repository) -> Moderation:
    """The repository's settings, or unsaved defaults if it has never used moderation."""
    return Moderation.objects.filter(repo=repo).first() or Moderation(repo_id=repo.pk)


def reviewers_of(repo: Repository) -> list[ReviewerRow]:
    """The bots that have commented here, and those that are switched on, the busiest first."""
    switches = Switches(repo)
    inline, elsewhere = Counter[str](), Counter[str]()
    posted = repo.postings.filter(by_person=False).values_list("reviewer", "placement")
    for name, placement, count in posted.annotate(Count("id")):
        (inline if placement == Placement.INLINE else elsewhere)[name] += count
    commented = {*inline, *elsewhere}
    their_keys = {key for name in commented for key in switches.keys_of(name)}
    not_seen_yet = {row.key for row in switches.rows.values()} - their_keys
    rows = []
    for name in commented | not_seen_yet:
        stored = switches.of(repo.pk, name)
        mode, since = switches.mode(repo.pk, name), stored.since if stored else None
        rows.append(ReviewerRow(name, mode, since, inline[name], elsewhere[name]))
    return sorted(rows, key=lambda row: (-row.inline - row.elsewhere, row.reviewer))


@transaction.atomic
def switch(repo: Repository, reviewer: str, mode: str, actor: str, earlier: bool = False) -> bool:
    """Set one reviewer's `Mode`, and queue a pass. False if nothing changed.

    Only comments that are posted after a reviewer leaves `off` are moderated, unless `earlier`
    asks for all that are on open pull requests. Going from a dry run to `on` folds what the dry run
    listed on those. Switching off unfolds nothing: that is what `undoing` is for.
    """
    reviewer = reviewer.strip()
    _check(repo, reviewer, mode)
    lock_rows(repo)
    switches = Switches(repo)
    was, keys = switches.of(repo.pk, reviewer), switches.keys_of(reviewer)
    since = None if earlier else was.since if was else timezone.now()
    is_same = (was.mode, was.since) == (mode, since) if was else mode == Mode.OFF
    if is_same:
        return False
    Moderation.objects.get_or_create(repo=repo)
    repo.moderated_reviewers.filter(key__in=keys).delete()
    if mode != Mode.OFF:
        for key in set(keys[:-1] or keys):
            repo.moderated_reviewers.create(key=key, mode=mode, since=since)
    # Whoever switches may just have given the token what it lacked.
    repo.acts.filter(why=Act.Why.REFUSED).update(checked_at=None)
    scope = ", with its earlier comments" if earlier and mode != Mode.OFF else ""
    audit.log(actor, "moderation.switch", f"{reviewer}: {mode}{scope}", repo)
    queue_pass(repo)
    return True


def _check(repo: Repository, reviewer: str, mode: str) -> None:
    removal.refuse_if_removing(repo)
    if mode not in Mode.values:
        raise UserError(_("The mode is on, dry_run or off."))
    is_a_name = bare_reviewer(reviewer) and reviewer.isprintable()
    if not is_a_name or len(reviewer.casefold()) > MAX_NAME_CHARS:
        raise UserError(_("A login or a name is one line of at most 200 characters."))
    if mode == Mode.OFF:
        return
    connection_of(repo)
    kinds = set(repo.findings.filter(reviewer=reviewer).values_list("reviewer_kind").distinct())
    if kinds == {(ReviewerKind.HUMAN,)}:
        raise UserError(_("%s is a person, and a person's comments are never folded.") % reviewer)


@transaction.atomic
def set_visible_percent(repo: Repository, percent: int, actor: str) -> bool:
    """Set the size of the visible sample for later comments. False if nothing changed."""
    removal.refuse_if_removing(repo)
    if not 0 <= percent <= 100:
        raise UserError(_("The share that stays visible is a whole number from 0 to 100."))
    lock_rows(repo)
    if moderation_of(repo).visible_percent == percent:
        return False
    Moderation.objects.update_or_create({"visible_percent": percent}, repo=repo)
    audit.log(actor, "moderation.sample", f"{percent}% stay visible", repo)
    return True
