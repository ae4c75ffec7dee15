"""Choose an experiment's past changes, and estimate what running it would cost."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.findings.identity import digest
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.review.change import ChangedFile
from reviews.domain.review.reviewers import Reviewer, Setup
from reviews.domain.review.situation import Situation
from reviews.formats import unified_diff
from reviews.formats.config import policy_file
from reviews.gateways.git import changes, graph, objects
from reviews.models import Experiment, Finding, Repository, Sample
from reviews.queries.clones import existing_clone
from reviews.queries.findings import COUNTED
from reviews.reviewing.operator_file import read_setup
from reviews.reviewing.plan import Packet, Plan, plan_review

MAX_SAMPLES = 100
CONSIDERED = 3000
# A guess at an answer's length, for the estimate.
ANSWER_TOKENS = 400


def cache_key(reviewer: Reviewer, packet: Packet) -> str:
    return digest(reviewer.destination, reviewer.options, packet.text)


def clone_of(repo: Repository) -> Path:
    if clone := existing_clone(repo):
        return clone
    raise UserError(_("An experiment needs the repository's git source. Add it, and sync."))


def plans_for(experiment: Experiment, sample: Sample, setup: Setup) -> list[Plan]:
    """Each side's plan for one change.

    Files with verdicts go first, so that they fit the budget.
    """
    judged = Finding.objects.filter(id__in=[*sample.accepted, *sample.rejected])
    paths = set(judged.values_list("path", flat=True))
    files = _files(clone_of(experiment.repo), sample.base, sample.commit, setup)
    situation = Situation(first=paths)
    return [
        plan_review(files, policy_file.parse(version.text), mode, setup, situation=situation)
        for version, mode in experiment.sides
    ]


def check_reviewers(experiment: Experiment, setup: Setup) -> None:
    """Raise unless both sides' reviewers can run. Finding nothing would look like a result."""
    for version, mode in experiment.sides:
        plan = plan_review([], policy_file.parse(version.text), mode, setup)
        if not plan.reviewers or plan.gaps:
            advice = _("Enable reviewers in the server's reviewers file (OCR_WEB_REVIEWERS).")
            raise UserError(" ".join([*plan.gaps, advice]))
        if refusal := max(reviewer.refusal for reviewer in plan.reviewers.values()):
            raise UserError(refusal)


def prepare(experiment: Experiment, size: int) -> Experiment:
    """Save the experiment with its sample and estimate. No model is called until it is started."""
    setup, repo = read_setup(), experiment.repo
    if experiment.sides[0] == experiment.sides[1]:
        raise UserError(_("Choose two different versions or modes."))
    check_reviewers(experiment, setup)
    among = repo.findings.filter(category=experiment.category) if experiment.category else None
    newest = islice(drawn(repo, setup, among), min(size, MAX_SAMPLES))
    samples = [sample for sample, _pull in newest]
    if not samples:
        raise UserError(_("No past change has findings with verdicts and a commit that git has."))
    return save_planned(experiment, samples, setup)


def save_planned(experiment: Experiment, samples: list[Sample], setup: Setup) -> Experiment:
    experiment.estimate = _estimate(experiment, samples, setup)
    with transaction.atomic():
        experiment.save()
        for sample in samples:
            sample.experiment = experiment
        Sample.objects.bulk_create(samples)
    return experiment


def _files(clone: Path, base: str, commit: str, setup: Setup) -> list[ChangedFile]:
    return unified_diff.read(changes.diff(clone, setup.context_lines, base, commit))


def drawn(
    repo: Repository, setup: Setup, among: QuerySet[Finding] | None = None
) -> Iterator[tuple[Sample, int | None]]:
    """Yield the past changes that can be used, newest first, each with its pull request.

    A finding counts only if it lies in the diff that a reviewer would see.
    """
    clone, rows = clone_of(repo), repo.findings.all() if among is None else among
    decided = rows.filter(COUNTED, line_start__gt=0).exclude(outcome=Outcome.OPEN)
    by_commit: dict[str, list[Finding]] = defaultdict(list)
    for finding in decided.exclude(commit="").order_by("-first_seen", "id")[:CONSIDERED]:
        by_commit[finding.commit].append(finding)
    for name, commit in objects.look_up(clone, by_commit, "commit").items():
        findings = by_commit[name]
        with suppress(UserError):
            base = _base(repo, clone, commit.sha, findings[0])
            files = {file.path: file for file in _files(clone, base, commit.sha, setup)}
            sample = Sample(base=base, commit=commit.sha)
            for f in findings:
                if f.path in files and files[f.path].within(f.line_start or 0, f.line_end or 0):
                    ids = sample.accepted if f.outcome == Outcome.ACCEPTED else sample.rejected
                    ids.append(f.id)
            if sample.accepted or sample.rejected:
                yield sample, next((f.pull_request for f in findings if f.pull_request), None)


def _base(repo: Repository, clone: Path, commit: str, finding: Finding) -> str:
    """The commit to diff against: where the pull request had branched when it was reviewed."""
    tip = repo.cursors.get("default_tip")
    then = tip and finding.pull_request and graph.as_of(clone, tip, finding.first_seen)
    fork = graph.merge_base(clone, commit, then) if then else ""
    return fork if fork not in ("", commit) else changes.before(clone, commit)


class _Cost(NamedTuple):
    """The estimate for one model request."""

    tokens: int
    price_per_million: float | None


def _estimate(experiment: Experiment, samples: list[Sample], setup: Setup) -> dict[str, Any]:
    requests: dict[str, _Cost] = {}
    for sample in samples:
        for plan in plans_for(experiment, sample, setup):
            for name, packet in plan.requests:
                reviewer = plan.reviewers[name]
                cost = _Cost(packet.tokens + ANSWER_TOKENS, reviewer.price_per_million_tokens)
                requests[cache_key(reviewer, packet)] = cost
    cached = set(experiment.repo.replies.values_list("key", flat=True)) & requests.keys()
    due = [cost for key, cost in requests.items() if key not in cached]
    price = sum(cost.tokens * (cost.price_per_million or 0) for cost in due) / 1e6
    return {
        "requests": len(due),
        "cached": len(cached),
        "tokens": sum(cost.tokens for cost in due),
        "price": price if all(cost.price_per_million is not None for cost in due) else None,
    }
