"""Find out which repositories have been updated to the newest base policy.

The answer comes from the policies themselves, not from the job queue. If a job is lost, its
repository is therefore still found to be waiting.
"""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from reviews.models import Job, PolicyVersion, Repository, Tuning
from reviews.queries.policy.versions import versions_of


def next_base(
    tuning: Tuning, last: PolicyVersion | None, base: PolicyVersion | None
) -> PolicyVersion | None:
    """The oldest version of the base policy that this repository has not yet tried to apply.

    `waiting` makes the same test in SQL, so keep the two in step.
    """
    if not base or tuning.base_tried_id == base.pk:
        return None
    if not (tuning.draft or tuning.base_problem or (last and last.base_id != base.pk)):
        return None
    if not last:
        return base
    known = max(tuning.base_tried_id or last.pk, last.base_id or 0)
    return versions_of(None).filter(pk__gt=known, pk__lt=base.pk).last() or base


def waiting() -> QuerySet[Repository]:
    """Select the repositories with a policy that the newest base policy is not yet applied to."""
    if not (base := versions_of(None).values_list("pk", flat=True).first()):
        return Repository.objects.none()
    tuning = Tuning.objects.filter(repo=OuterRef("pk"))
    versions = PolicyVersion.objects.filter(repo=OuterRef("pk"))
    later = PolicyVersion.objects.filter(repo=OuterRef("repo"), number__gt=OuterRef("number"))
    is_behind = Exists(versions.exclude(base=base).exclude(Exists(later)))
    needs_a_look = Exists(tuning.filter(~Q(draft="") | ~Q(base_problem="")))
    return Repository.objects.filter(
        ~Exists(tuning.filter(base_tried=base)), is_behind | needs_a_look
    )


@dataclass(frozen=True)
class Spread:
    """The progress of the newest base policy through the repositories, for the Policies page."""

    total: int
    waiting: set[int]
    """The IDs of the repositories that have not been updated yet."""
    refusals: dict[str, str]
    """By repository name, why it cannot follow."""
    failures: dict[str, str]
    """By repository name, why the last job failed. These still wait, and are tried again."""

    @property
    def following(self) -> int:
        return self.reached - len(self.refusals)

    @property
    def reached(self) -> int:
        return self.total - len(self.waiting)

    @property
    def refusals_by_reason(self) -> list[tuple[str, list[str]]]:
        return _by_reason(self.refusals)

    @property
    def failures_by_reason(self) -> list[tuple[str, list[str]]]:
        return _by_reason(self.failures)


def _by_reason(reasons: dict[str, str]) -> list[tuple[str, list[str]]]:
    names: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        names.setdefault(reason, []).append(name)
    return list(names.items())


def spread() -> Spread:
    ids = set(waiting().order_by().values_list("pk", flat=True))
    marked = Tuning.objects.exclude(base_problem="").order_by("repo__name")
    problems = marked.values_list("repo", "repo__name", "base_problem")
    failed = Job.objects.filter(kind=Job.Kind.FOLLOW, state=Job.State.FAILED).order_by("id")
    errors = failed.values_list("repo", "repo__name", "error") if ids else ()
    return Spread(
        Repository.objects.count(),
        ids,
        {name: problem for pk, name, problem in problems if pk not in ids},
        {name: error for pk, name, error in errors if pk in ids},
    )
