"""Set a login's kind and name, and update the stored findings to match."""

from contextlib import suppress
from functools import partial
from uuid import uuid4

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from filelock import Timeout

from reviews.domain.errors import UserError
from reviews.domain.findings.accounts import account_key
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.threads import POSTS, CommentKind
from reviews.domain.limits import MAX_NAME_CHARS
from reviews.domain.progress import Progress, silent
from reviews.forges.registry import FORGES
from reviews.models import Artifact, Comment, Finding, Repository, Reviewer
from reviews.models.bulk import chunks
from reviews.scoping import current
from reviews.services import audit
from reviews.services.batches import in_batches
from reviews.services.collect.discussions import save_comments
from reviews.services.collect.ingest import ingest_pending
from reviews.services.collect.plans.carrying import AT_ONCE
from reviews.services.collect.postings.reports import rejoin, requests_about
from reviews.services.collect.postings.upkeep import read_again, withdraw_lost
from reviews.services.collect.summary import summarise
from reviews.services.collect.uploads import queue_follow_up
from reviews.services.cursors import advance, forget
from reviews.services.forge.threads import latest_snapshots
from reviews.services.locks import findings_lock, lock_rows

# Starts the cursors that each name a login whose findings are yet to be updated.
_DUE = "reviewer:"


@transaction.atomic
def set_reviewer(login: str, kind: ReviewerKind, name: str | None, actor: str) -> bool:
    """Set a login's kind and name. Returns False if nothing changed.

    With None for `name`, a name that was set earlier stays.
    """
    current.demand_everything()
    login = _checked(login, _("Give a login."))
    key = account_key(login)
    reviewer, is_new = Reviewer.objects.select_for_update().get_or_create(
        key=key, defaults={"account": login, "kind": kind}
    )
    name = reviewer.name if name is None else _checked(name)
    if not is_new and (reviewer.kind, reviewer.name) == (kind, name):
        return False
    Reviewer.objects.filter(key=key).update(kind=kind, name=name)
    audit.log(actor, "reviewer.set", f"{login}: {kind}" + (f", named {name}" if name else ""))
    _make_due(login)
    return True


@transaction.atomic
def reset_reviewer(login: str, actor: str) -> bool:
    """Go back to ocr-web's own guess. False if nothing had been said about the login."""
    current.demand_everything()
    if not Reviewer.objects.filter(key=account_key(login)).delete()[0]:
        return False
    audit.log(actor, "reviewer.reset", login)
    _make_due(login)
    return True


def _checked(text: str, if_empty: str = "") -> str:
    if len(text := text.strip()) > MAX_NAME_CHARS or not text.isprintable():
        raise UserError(_("A login or a name is one line of at most 200 characters."))
    if if_empty and not text:
        raise UserError(if_empty)
    return text


def _make_due(login: str) -> None:
    """Queue the update of a login's findings, so that it finishes even if this process dies."""
    raised = Finding.with_staged.filter(account__iexact=login).values("repo")
    said = Comment.objects.filter(author__iexact=login).values("repo")
    for repo in Repository.objects.filter(Q(pk__in=raised) | Q(pk__in=said), removing_since=None):
        advance(repo, **{f"{_DUE}{uuid4().hex}": login})
        queue_follow_up(repo)


def waiting_repositories() -> list[Repository]:
    """The repositories whose findings have not been updated for a correction yet."""
    return [repo for repo in Repository.objects.filter(removing_since=None) if _due_in(repo)]


def apply_soon(login: str) -> bool:
    """Update the login's findings now if that is quick. False if a worker has to finish it."""
    comments = Comment.objects.filter(author__iexact=login)
    size = Finding.objects.filter(account__iexact=login).count() + comments.count()
    for repo in waiting_repositories() if size <= AT_ONCE else ():
        with suppress(Timeout), findings_lock(repo, may_wait=False):
            _apply_due(repo, silent, only=login)
    return not waiting_repositories()


def apply_reviewers(repo: Repository, progress: Progress) -> None:
    """The step of a sync that applies pending corrections. Hold the `findings_lock`."""
    _apply_due(repo, progress)


def _due_in(repo: Repository) -> dict[str, str]:
    return {name: login for name, login in repo.cursors.items() if name.startswith(_DUE)}


def _apply_due(repo: Repository, progress: Progress, only: str = "") -> None:
    due = {name: login for name, login in _due_in(repo).items() if only in ("", login)}
    for login in sorted(set(due.values())):
        progress("Updating a reviewer's findings")
        _apply(repo, login)
    if due:
        forget(repo, *due)


def _apply(repo: Repository, login: str) -> None:
    raised = repo.findings.filter(account__iexact=login)
    reported = list(raised.exclude(occurrences=None).values_list("id", flat=True))
    in_batches(reported, partial(_describe_reported, repo))
    _thread_again(repo, login)
    said = repo.comments.filter(author__iexact=login)
    in_batches(
        list(said.filter(kind__in=POSTS).values_list("pk", flat=True)), partial(_recount, repo)
    )
    posted = repo.postings.filter(finding__in=raised).values_list("pull_request", "thread_id")
    threads = {*posted, *said.exclude(kind__in=POSTS).values_list("pull_request", "thread_id")}
    # By pull request, because each batch looks for repeats in all of a request's threads.
    in_order = [id for _number, id in sorted(threads, key=lambda one: (one[0] or 0, one[1]))]
    in_batches(in_order, partial(read_again, repo))


def _thread_again(repo: Repository, login: str) -> None:
    """Regroup the login's threads, because on some forges replies depend on who is a bot."""
    formats = [one.NAME for spec in FORGES.values() if spec.infers_replies for one in spec.readers]
    said = repo.comments.filter(author__iexact=login, kind=CommentKind.INLINE)
    numbers = set(said.values_list("pull_request", flat=True))
    if snapshots := latest_snapshots(repo, formats, numbers):
        for pks in chunks(snapshots):
            repo.artifacts.filter(pk__in=pks).update(state=Artifact.State.PENDING)
        ingest_pending(repo)
        withdraw_lost(repo)


def _describe_reported(repo: Repository, finding_ids: list[str]) -> None:
    lock_rows(repo)
    summarise(repo, finding_ids)
    for ids in chunks(finding_ids):
        runs = repo.runs.filter(occurrences__finding__in=ids).only("pull_request", "commit")
        rejoin(repo, requests_about(repo, runs.distinct()))


def _recount(repo: Repository, pks: list[int]) -> None:
    """Save these posts again, which recomputes whether each is unread."""
    lock_rows(repo)
    for some in chunks(pks):
        save_comments(repo.comments.filter(pk__in=some))
