"""The queries behind the bot's pages and API: its queue, pull requests, runs and findings."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.urls import reverse

from reviews.bot.models import Bot, BotFinding, BotRequest, BotRun
from reviews.domain.findings.identity import alias_key
from reviews.domain.findings.titles import heading_of
from reviews.domain.limits import MAX_NUMBER
from reviews.domain.outcomes.verdicts import REJECTED
from reviews.forges.posting import CheckState
from reviews.models import Finding, FindingKey, Job, Repository, Run
from reviews.queries.runs import stored_steps
from reviews.services import jobs

_UNFINISHED = Job.State.QUEUED, Job.State.RUNNING
_IS_OPEN = Q(state=BotFinding.State.OPEN)
# A reply is enough to turn down a finding that does not block.
_IS_REFUSED = Q(
    _IS_OPEN,
    ~Q(level=BotFinding.Level.BLOCKING),
    Exists(Finding.objects.filter(id=OuterRef("finding_id"), outcome__in=REJECTED)),
)
_GRAVITY = Case(*(When(level=one, then=Value(n)) for n, one in enumerate(BotFinding.Level)))
TROUBLED = Q(state__in=[BotRun.State.FAILED, BotRun.State.PARTIAL])


def has_forge(repo: Repository) -> bool:
    return bool(repo.forge_id and repo.project)


def address_of(repo: Repository, number: int) -> str:
    return reverse("bot-request", args=[repo.name, number])


def numbered(repo: Repository, number: int) -> QuerySet[BotRequest]:
    rows = repo.bot_requests.defer("seen")
    return rows.filter(number=number) if number <= MAX_NUMBER else rows.none()


@dataclass(frozen=True)
class ListedRepository:
    """One row of the page on which a repository is chosen."""

    repo: Repository
    bot: Bot
    has_forge: bool
    open_requests: int


def repositories_named(names: Iterable[str]) -> list[ListedRepository]:
    """These repositories with their bots. Those whose bot is off come last."""
    bots = {bot.repo_id: bot for bot in Bot.objects.all()}
    open_requests = BotRequest.objects.filter(is_open=True).values_list("repo")
    counts, wanted = dict(open_requests.annotate(Count("pk"))), set(names)
    rows = [
        ListedRepository(repo, bots.get(repo.pk) or Bot(), has_forge(repo), counts.get(repo.pk, 0))
        for repo in Repository.objects.only("name", "forge", "project")
        if repo.name in wanted
    ]
    return sorted(rows, key=lambda row: row.bot.state == Bot.State.OFF)


def check_counts(repo: Repository) -> dict[str, int]:
    """How many pull requests are `open`, and how many are `failing` on their newest commit."""
    is_failing = Q(check_state=CheckState.FAILED, check_commit=F("head"))
    rows = repo.bot_requests.filter(is_open=True)
    return rows.aggregate(open=Count("pk"), failing=Count("pk", filter=is_failing))


def run_counts(repo: Repository) -> dict[str, int]:
    """The `total` number of runs, and how many were `troubled`: failed or partial."""
    return repo.bot_runs.aggregate(total=Count("pk"), troubled=Count("pk", filter=TROUBLED))


@dataclass(frozen=True)
class Queued:
    """A review job that is waiting or running."""

    number: int
    title: str
    url: str
    """Empty until the bot has read the pull request."""
    is_running: bool
    job: Job


def queue_of(repo: Repository) -> list[Queued]:
    """The unfinished review jobs, running ones first. One whose worker died is waiting."""
    rows = repo.jobs.filter(kind=Job.Kind.REVIEW)
    held = set(jobs.running().filter(repo=repo).values_list("pk", flat=True))
    active = [job for job in rows.filter(state__in=_UNFINISHED) if job.subject.isdecimal()]
    known = repo.bot_requests.filter(number__in={int(job.subject) for job in active})
    titles = dict(known.values_list("number", "title"))
    queue = []
    for job in sorted(active, key=lambda job: (job.pk not in held, job.pk)):
        number = int(job.subject)
        url = address_of(repo, number) if number in titles else ""
        queue.append(Queued(number, titles.get(number, ""), url, job.pk in held, job))
    return queue


def is_looking(repo: Repository) -> bool:
    """Whether a poll of the forge is queued or running."""
    return repo.jobs.filter(kind=Job.Kind.POLL, state__in=_UNFINISHED).exists()


def failed_jobs(repo: Repository) -> QuerySet[Job]:
    """Failed jobs with no later success, unless their pull request already shows an error."""
    told = repo.bot_requests.exclude(error="").values_list("number", flat=True)
    kinds = Job.Kind.POLL, Job.Kind.REVIEW
    failed = jobs.unresolved().filter(repo=repo, kind__in=kinds, state=Job.State.FAILED)
    return failed.exclude(subject__in=[*map(str, told)]).order_by("-id")


@dataclass(frozen=True)
class Standing:
    """The status of the bot's work on one pull request, for a list or a page."""

    request: BotRequest
    url: str
    queued: Queued | None
    last_run: BotRun | None
    open_findings: int
    blocking: int

    @property
    def is_queued(self) -> bool:
        return self.queued is not None

    @property
    def is_behind(self) -> bool:
        """Whether a push came after the last run."""
        return bool(self.last_run and self.last_run.commit != self.request.head)

    @property
    def retry_at(self) -> datetime | None:
        """When a failed visit, or else a review that did not finish, is tried again."""
        request, run = self.request, self.last_run
        if self.queued or not request.is_open:
            return None
        is_wanted = not (request.skip or request.is_paused)
        return request.retry_at or (run.retry_at if run and is_wanted else None)


def requests_of(repo: Repository) -> QuerySet[BotRequest]:
    return repo.bot_requests.defer("seen").order_by("-number")


def standings_of(
    repo: Repository, requests: Iterable[BotRequest], queue: list[Queued]
) -> list[Standing]:
    if not (requests := list(requests)):
        return []
    newest = BotRun.objects.filter(request=OuterRef("pk")).order_by("-id").values("id")[:1]
    listed = BotRequest.objects.filter(pk__in=[request.pk for request in requests])
    last = BotRun.objects.filter(id__in=listed.values_list(Subquery(newest))).defer("overview")
    last_runs = {run.request_id: run for run in last}
    # What was found in shadow mode stops counting once the pull request has had a real review.
    in_shadow = [pk for pk, run in last_runs.items() if run.is_shadow]
    is_current = Q(run__is_shadow=False) | Q(request__in=in_shadow)
    raised = BotFinding.objects.filter(_IS_OPEN, is_current, request__in=requests)
    # What a rule holds back is not shown to anyone as a problem.
    kept = raised.exclude(place=BotFinding.Place.FILTERED).exclude(_IS_REFUSED)
    shown = kept.order_by().values_list("request")
    counts = dict(shown.annotate(Count("pk")))
    blocking = dict(shown.filter(level=BotFinding.Level.BLOCKING).annotate(Count("pk")))
    queued = {one.number: one for one in reversed(queue)}
    return [
        Standing(
            request,
            address_of(repo, request.number),
            queued.get(request.number),
            last_runs.get(request.pk),
            counts.get(request.pk, 0),
            blocking.get(request.pk, 0),
        )
        for request in requests
    ]


@dataclass(frozen=True)
class ListedRun:
    """A run, with its links."""

    run: BotRun
    request_url: str
    """Empty for a dry run."""
    report_id: str
    """The id of the `Run` that holds its findings and trace, once that is stored."""

    @property
    def duration_ms(self) -> int | None:
        if not (ended := self.run.finished_at):
            return None
        return max(0, round((ended - self.run.started_at).total_seconds() * 1000))

    @property
    def reviewer_errors(self) -> list[tuple[str, str]]:
        """Each reviewer's name and error, unless the run's problems already quote it."""
        told = "\n".join(self.run.problems)
        return [(name, error) for name, error in self.run.reviewers.items() if error not in told]


def runs_of(repo: Repository) -> QuerySet[BotRun]:
    return repo.bot_runs.defer("overview").order_by("-started_at", "-id")


def listed_runs(repo: Repository, runs: Iterable[BotRun]) -> list[ListedRun]:
    runs = list(runs)
    reports = _report_ids(repo, {run.key for run in runs})
    return [
        ListedRun(
            run, address_of(repo, run.number) if run.request_id else "", reports.get(run.key, "")
        )
        for run in runs
    ]


def _report_ids(repo: Repository, keys: set[str]) -> dict[str, str]:
    return dict(Run.objects.filter(repo=repo, key__in=keys - {""}).values_list("key", "id"))


@dataclass(frozen=True)
class ListedFinding:
    """One of the bot's findings, with links to its page and its trace step."""

    row: BotFinding
    finding_id: str
    """Empty until its run has been read, and after that run was removed."""
    step_url: str

    @property
    def title(self) -> str:
        return heading_of(self.row.claim.message)


def findings_of(request: BotRequest) -> QuerySet[BotFinding]:
    """The pull request's findings: open ones first, then by level, from blocking down."""
    is_ended = Case(When(_IS_OPEN, is_refused=False, then=0), default=1)
    rows = request.findings.select_related("run").defer("run__overview")
    rows = rows.annotate(is_refused=_IS_REFUSED)
    return rows.order_by(is_ended, _GRAVITY, "id")


def listed_findings(repo: Repository, rows: Iterable[BotFinding]) -> list[ListedFinding]:
    rows = list(rows)
    reports = _report_ids(repo, {row.run.key for row in rows})
    named = [(reports.get(row.run.key, ""), row.data.get("step", "")) for row in rows]
    steps, ids = stored_steps(named), _present_ids({row.finding_id for row in rows} - {""})
    return [
        ListedFinding(
            row, ids.get(row.finding_id, ""), steps[at].get_absolute_url() if at in steps else ""
        )
        for row, at in zip(rows, named, strict=True)
    ]


def _present_ids(ids: set[str]) -> dict[str, str]:
    """Map each finding ID to its current one, since findings can be merged later."""
    aliases = {alias_key(id): id for id in ids}
    moved = FindingKey.objects.filter(key__in=aliases).values_list("key", "finding")
    stored = Finding.objects.filter(id__in=ids).values_list("id", flat=True)
    return {aliases[key]: id for key, id in moved} | {id: id for id in stored}
