"""Store a review's result in one transaction, and schedule a retry if it did not finish."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from reviews.bot import budget
from reviews.bot.listing import version_of
from reviews.bot.models import BotFinding, BotRequest, BotRun
from reviews.bot.review.examining import Examination
from reviews.bot.review.sorting import claims_of
from reviews.domain.findings.records import Claim, EventKind, RunRecord, RunStatus
from reviews.domain.findings.uploads import UploadContext
from reviews.formats.output import native, trace
from reviews.models import Artifact
from reviews.reviewing.work import step
from reviews.services import outbox
from reviews.services.collect.uploads import store

# The most attempts at one commit that cost tokens. Attempts that cost none have no limit.
MAX_PAID_TRIES = 3
FIRST_PAUSE, LONGEST_PAUSE = timedelta(minutes=1), timedelta(hours=1)


@transaction.atomic
def keep(done: Examination) -> None:
    run, request, sorting = done.run, done.request, done.sorting
    if sorting and done.record:
        for finding in sorting.new:
            finding.request, finding.run = request, run
            if run.is_shadow and finding.place == BotFinding.Place.DUE:
                finding.place = BotFinding.Place.SHADOW
        if run.reviewers or sorting.new:
            _store_run(run, done.record, claims_of(sorting.new), sorting.repeated)
        request.findings.filter(pk__in=[old.pk for old in sorting.replaced]).delete()
    for finding in done.findings:
        finding.save()
    request.runs.exclude(retry_at=None).update(retry_at=None)
    run.finished_at, run.retry_at = timezone.now(), _next_try(done)
    run.save()
    request.seen, request.settled, request.skip = done.seen, version_of(done.change.live), ""
    request.save(update_fields=["seen", "settled", "skip"])
    if run.trigger == BotRun.Trigger.COMMAND:
        BotRequest.objects.filter(pk=request.pk).update(is_asked=False)
        request.is_asked = False
    if run.state != BotRun.State.COMPLETE:
        said = f"The review of {request} is {run.state}. {' '.join(run.problems[:3])}"
        outbox.alert("review_failed", run.repo, said, run.repo)


@transaction.atomic
def cancel(run: BotRun, why: str, record: RunRecord | None = None) -> None:
    """Record a cancelled review. Its cost and trace are kept, and its findings are dropped."""
    run.state, run.problems, run.finished_at = BotRun.State.CANCELLED, [why], timezone.now()
    run.reviewers = {}
    if record and run.tokens:
        _store_run(run, record, (), ())
    run.save()


def _next_try(done: Examination) -> datetime | None:
    if done.is_over_budget:
        return budget.renewed_at()
    tries = done.request.runs.filter(commit=done.run.commit).exclude(pk=done.run.pk)
    tries = tries.filter(state__in=[BotRun.State.FAILED, BotRun.State.PARTIAL])
    paid = tries.exclude(tokens=0).count() + 1
    if not done.may_get_further or (done.run.tokens and paid >= MAX_PAID_TRIES):
        return None
    return timezone.now() + pause_after(tries.count())


def pause_after(failures: int) -> timedelta:
    """How long to wait before a retry. It doubles with each failure, up to an hour."""
    pause: timedelta = FIRST_PAUSE * 2 ** min(failures, 10)
    return min(pause, LONGEST_PAUSE)


def _store_run(
    run: BotRun,
    record: RunRecord,
    claims: tuple[Claim, ...],
    repeated: Iterable[tuple[Claim, BotFinding]],
) -> None:
    """Store the review as an ordinary report and trace, so that `rebuild` can read it."""
    dropped = (
        step(
            EventKind.DROPPED,
            title=claim.reviewer,
            subject=f"{claim.path}:{claim.line_start or 0}",
            body=claim.message,
            result=f"It repeats the finding {old.key} of an earlier review.",
        )
        for claim, old in repeated
    )
    is_cancelled = run.state == BotRun.State.CANCELLED
    kept = record.model_copy(
        update={
            "claims": claims,
            "events": (*record.events, *dropped),
            "status": RunStatus.SKIPPED if is_cancelled else RunStatus(run.state),
            "warnings": tuple(dict.fromkeys([*run.problems, *record.warnings])),
        }
    )
    run.key = kept.key
    store_file(run, native.write(kept), "report.json")
    store_file(run, trace.write(kept), "trace.jsonl")


def store_file(run: BotRun, text: str, name: str) -> None:
    title = f"review of #{run.number} at {run.commit[:7]}: {name}"
    store(run.repo, text.encode(), title, UploadContext(), Artifact.Origin.BOT)
