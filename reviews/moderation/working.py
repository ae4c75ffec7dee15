"""Run one moderation pass over a repository: decide, then fold and unfold on the forge.

A pass can be interrupted at any point, and the next pass continues its work.
"""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reviews.bot.forge import posting
from reviews.domain.errors import UserError
from reviews.domain.findings.threads import RequestState
from reviews.domain.progress import Progress, silent
from reviews.gateways.http import RateLimited, ServiceError
from reviews.models import PolicyVersion, PullRequest, Repository
from reviews.moderation.acting import FORBIDDEN, Visit
from reviews.moderation.counting import follow_threads
from reviews.moderation.deciding import UNTOUCHED, decide
from reviews.moderation.models import Act, Moderation
from reviews.moderation.queueing import UNFINISHED
from reviews.moderation.reach import applied_version, has_a_way
from reviews.reviewers.roster import current_roster
from reviews.services import removal
from reviews.services.forge.threads import FAILURES_IN_A_ROW
from reviews.services.jobs import REBUILDING, REREADING
from reviews.services.lanes.holding import one_of
from reviews.services.locks import lock_rows
from reviews.services.verdicts import evidence

State, Why = Act.State, Act.Why


def moderate(repo: Repository, progress: Progress = silent, is_thorough: bool = False) -> None:
    """Run one pass.

    Folded threads are checked again only on pull requests that a sync has read since the last
    check. With `is_thorough`, they are checked on every open pull request.
    """
    row = Moderation.objects.filter(repo=repo)
    with one_of(f"moderating {repo.pk}"):
        if not (settings := row.select_related("repo__forge").first()):
            return
        removal.refuse_if_removing(repo := settings.repo)
        version = None
        try:
            # Halfway through a rebuild, comments are missing. Its end queues another pass.
            if repo.cursors.keys().isdisjoint([REBUILDING, REREADING]):
                _find_lost_findings(repo)
                decide(settings, version := applied_version(repo))
            _tell_forge(repo, _due(repo, is_thorough), version, progress)
        except UserError as error:
            row.update(error=str(error), passed_at=timezone.now())
            raise
        row.update(error="", passed_at=timezone.now())


def _find_lost_findings(repo: Repository) -> None:
    """Link acts to their findings again, after a removed upload's threads were read anew."""
    lost = repo.postings.filter(thread_id__in=repo.acts.filter(finding=None).values("thread_id"))
    if lost.exists():
        with transaction.atomic():
            lock_rows(repo)
            evidence.settle(follow_threads(repo, dict(lost.values_list("thread_id", "finding"))))


def _due(repo: Repository, is_thorough: bool) -> QuerySet[Act]:
    """The acts that need a call to the forge: unfinished ones, and those to check again."""
    request = PullRequest.objects.filter(repo=repo, number=OuterRef("pull_request"))
    is_open = Q(Exists(request.filter(state=RequestState.OPEN)))
    is_stale = Q(Exists(request.filter(refreshed_at__gt=OuterRef("checked_at"))))
    is_stale |= is_open if is_thorough else is_open & Q(checked_at=None)
    is_watched = Q(state=State.FOLDED) | (Q(state=State.CANNOT, why=Why.REFUSED) & is_open)
    return repo.acts.filter(Q(state__in=UNFINISHED) | (is_watched & is_stale))


def _tell_forge(
    repo: Repository, due: QuerySet[Act], version: PolicyVersion | None, progress: Progress
) -> None:
    """Carry out the acts, newest pull request first. An error in one does not stop the others."""
    due = due if has_a_way(repo) else due.filter(state=State.UNDOING)
    numbers = list(due.order_by("-pull_request").values_list("pull_request", flat=True).distinct())
    if not numbers:
        return
    if not has_a_way(repo):
        raise UserError(
            f"Connect {repo.name} to its forge again, so that comments can be unfolded."
        )
    errors, in_a_row, roster = [], 0, current_roster()
    with posting(repo) as poster:
        for done, number in enumerate(numbers):
            acts = due.filter(pull_request=number)
            visit = Visit(repo, number, poster, roster, version)
            try:
                for act in acts.order_by("id"):
                    progress("Folding comments", done, len(numbers))
                    visit.attend(act)
                in_a_row = 0
            except ServiceError as error:
                _note_failure(repo, acts, error)
                in_a_row += error.is_passing
                is_general = isinstance(error, RateLimited) or error.status == 401
                if is_general or in_a_row == FAILURES_IN_A_ROW:
                    raise
                errors.append(f"#{number}: {error}")
    if errors:
        raise UserError(_summary(errors))


def _note_failure(repo: Repository, acts: QuerySet[Act], error: ServiceError) -> None:
    if error.status == FORBIDDEN:
        # Threads cannot even be read, such as with a token that may not use GraphQL.
        refused = {"state": State.CANNOT, "why": Why.REFUSED, "checked_at": timezone.now()}
        if acts.filter(UNTOUCHED).update(**refused):
            Moderation.objects.filter(repo=repo).update(is_refused=True)
    acts.filter(state__in=UNFINISHED).update(error=str(error))
    if not error.is_passing:
        acts.exclude(state__in=UNFINISHED).update(checked_at=timezone.now())


def _summary(errors: Sequence[str]) -> str:
    more = f" {len(errors) - 1:,} more pull requests failed too." if errors[1:] else ""
    return errors[0] + more
