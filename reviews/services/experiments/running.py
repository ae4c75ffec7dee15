"""Run experiments one change at a time, so that they can be cancelled and resumed."""

import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from django.db import transaction

from reviews.domain.errors import UserError
from reviews.domain.findings.records import Claim, EventKind
from reviews.domain.progress import Progress
from reviews.domain.review.consensus import likeness
from reviews.domain.review.reviewers import Reviewer, Setup
from reviews.formats import model_answer
from reviews.models import Experiment, Finding, Job, Novelty, Repository, Sample
from reviews.queries.clones import existing_clone
from reviews.reviewing.asking import Reply, ask
from reviews.reviewing.engine import review
from reviews.reviewing.operator_file import read_setup
from reviews.reviewing.plan import BYTES_PER_TOKEN, Packet, Plan
from reviews.services import audit, jobs
from reviews.services.experiments.sampling import cache_key, check_reviewers, clone_of, plans_for
from reviews.services.sync import sync_repository

State = Experiment.State
# After this long the job goes to the back of the queue, so that the repository still syncs.
TURN_SECONDS = 60
MAX_FAILURES_IN_A_ROW = 3


class _Side(NamedTuple):
    """What one side found in one change."""

    result: dict[str, Any]
    """An entry of `Sample.results`."""
    new: list[Claim]


@transaction.atomic
def start(experiment: Experiment, actor: str) -> bool:
    """Queue the remaining changes, then those that failed. False if there is nothing to run."""
    stored = Experiment.objects.select_for_update().get(pk=experiment.pk)
    samples = list(stored.samples.all())
    is_complete = stored.state == State.DONE and all(sample.is_compared for sample in samples)
    if stored.state == State.RUNNING or is_complete:
        return False
    failed = [sample.pk for sample in samples if sample.error]
    stored.samples.filter(pk__in=failed).update(results=None, has_failed=True)
    Experiment.objects.filter(pk=stored.pk).update(state=State.RUNNING, error="")
    audit.log(actor, "experiment.start", experiment, experiment.repo)
    jobs.enqueue(experiment.repo, Job.Kind.EXPERIMENT)
    return True


@transaction.atomic
def cancel(experiment: Experiment, actor: str = audit.OPERATOR) -> bool:
    """Stop the experiment. Returns False if it was not running."""
    running = Experiment.objects.filter(pk=experiment.pk, state=State.RUNNING)
    if was_running := bool(running.update(state=State.CANCELLED)):
        audit.log(actor, "experiment.cancel", experiment, experiment.repo)
    return was_running


def run_pending(repo: Repository, progress: Progress) -> None:
    ends = time.monotonic() + TURN_SECONDS
    running = repo.experiments.filter(state=State.RUNNING)
    while experiment := running.order_by("id").first():
        if time.monotonic() > ends:
            jobs.enqueue(repo, Job.Kind.EXPERIMENT)
            return
        row = running.filter(pk=experiment.pk)
        try:
            if not _advance(experiment, progress):
                row.update(state=State.DONE)
        except UserError as error:
            row.update(state=State.FAILED, error=str(error))
        except Exception:
            row.update(state=State.FAILED, error="The server failed. Its log says why.")
            raise


def _advance(experiment: Experiment, progress: Progress) -> bool:
    """Run one more change. False if none is left."""
    samples = list(experiment.samples.order_by("has_failed", "id"))
    waiting = [sample for sample in samples if sample.results is None]
    progress("Running an experiment", len(samples) - len(waiting), len(samples))
    if not waiting:
        if not any(sample.is_compared for sample in samples):
            raise UserError(f"Every change failed. {samples[-1].error}")
        return False
    if not existing_clone(experiment.repo):
        sync_repository(experiment.repo, progress)
    clone_of(experiment.repo)
    check_reviewers(experiment, setup := read_setup())
    latest = samples[: samples.index(waiting[0])][-MAX_FAILURES_IN_A_ROW:]
    untried = [sample for sample in waiting if not sample.has_failed]
    failures = sum(bool(sample.error) for sample in latest)
    # Neighbouring changes can fail alike, so a distant one shows whether the reviewers work.
    if failures == MAX_FAILURES_IN_A_ROW and len(untried) > 1:
        sides = _sides(experiment, untried[-1], setup)
        if error := max(side.result["error"] for side in sides):
            raise UserError(f"Several changes failed in a row. {error}")
        _keep(untried[-1], sides)
    _keep(waiting[0], _sides(experiment, waiting[0], setup))
    return True


def _sides(experiment: Experiment, sample: Sample, setup: Setup) -> list[_Side]:
    past = list(experiment.repo.findings.filter(commit__startswith=sample.commit[:7]))
    try:
        plans = plans_for(experiment, sample, setup)
    except UserError as error:
        result = {"found": [], "new": 0, "tokens": 0, "ms": 0, "error": str(error)}
        return [_Side(result, [])] * len(experiment.sides)
    return [_side(experiment.repo, plan, past) for plan in plans]


@transaction.atomic
def _keep(sample: Sample, sides: list[_Side]) -> None:
    """Store a change's results. A new finding that an earlier attempt had keeps its verdict."""
    sample.results = [side.result for side in sides]
    sample.save(update_fields=["results"])
    raised = [
        (number, claim.model_dump(mode="json", exclude={"step"}, exclude_defaults=True))
        for number, side in enumerate(sides)
        for claim in side.new
    ]
    for earlier in sample.novelties.all():
        if (earlier.side, earlier.claim) in raised:
            raised.remove((earlier.side, earlier.claim))
        elif sample.is_compared:
            earlier.delete()
    Novelty.objects.bulk_create(Novelty(sample=sample, side=n, claim=claim) for n, claim in raised)


def _side(repo: Repository, plan: Plan, past: list[Finding]) -> _Side:
    """Review one change with one side's plan, and match its findings with the `past` ones."""
    keys = [cache_key(plan.reviewers[name], packet) for name, packet in plan.requests]
    known = dict(repo.replies.filter(key__in=keys).values_list("key", "reply"))
    fresh: dict[str, Reply] = {}

    def cached(reviewer: Reviewer, packet: Packet) -> Reply:
        key = cache_key(reviewer, packet)
        if key in known and _is_whole(reply := Reply(**known[key]), packet):
            return reply
        # The server has no work tree, so an agent sees the diff alone.
        with TemporaryDirectory() as folder:
            reply = ask(reviewer, packet, Path(folder))
        if reply.tokens_in is None:
            guess = {"tokens_in": packet.tokens, "tokens_out": len(reply.text) // BYTES_PER_TOKEN}
            reply = reply.model_copy(update=guess)
        if _is_whole(reply, packet):
            fresh[key] = reply
        return reply

    run = review(plan, cached)
    for key, reply in fresh.items():
        repo.replies.update_or_create(key=key, defaults={"reply": reply.model_dump()})
    found, new = set(), []
    for claim in (claim for claim in run.claims if not claim.suppressed):
        same = {f.id for f in past if f.path == claim.path and likeness(claim, f)}
        found |= same
        new += [] if same else [claim]
    result = {
        "found": sorted(found),
        "new": len(new),
        "tokens": sum((step.tokens_in or 0) + (step.tokens_out or 0) for step in run.events),
        "ms": sum(step.duration_ms or 0 for step in run.events),
        "models": [reviewer.model or name for name, reviewer in plan.reviewers.items()],
        "error": next((step.body for step in run.events if step.kind == EventKind.ERROR), ""),
    }
    return _Side(result, new)


def _is_whole(reply: Reply, packet: Packet) -> bool:
    """Whether the reply is complete and readable, and so may be cached."""
    with suppress(UserError):
        problems = model_answer.read(reply.text)[1]
        return not (problems or reply.is_cut_off or reply.missed_part_of(packet))
    return False
