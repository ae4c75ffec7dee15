"""What is known of each pull request, and what became of its findings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Case, Count, Q, QuerySet, Value, When, Window
from django.db.models.functions import Coalesce, RowNumber

from reviews.domain.findings.taxonomy import Severity
from reviews.domain.findings.threads import Placement, RequestState
from reviews.domain.outcomes.rates import Tally
from reviews.models import Finding, PullRequest, Repository
from reviews.pull_requests.posts import UNNUMBERED, address_of, all_posts, numbered
from reviews.queries.findings import COUNTED, all_findings

_GRAVITY = Case(*(When(severity=one, then=Value(-one.rank)) for one in Severity), default=0)
_GRAVEST_FIRST = _GRAVITY, "path", "line_start", "id"


@dataclass
class Share:
    """One reviewer's findings on a pull request."""

    reviewer: str
    kind: str
    tally: Tally = field(default_factory=Tally)
    findings: list[Finding] = field(default_factory=list)


@dataclass
class Summary:
    """One pull request, with its findings counted for each reviewer."""

    repo: Repository
    number: int
    request: PullRequest
    """Blank if the number is known only from findings or posts."""
    shares: list[Share]
    """The largest first. Their findings are loaded by `add_findings`."""
    uncounted: int = 0
    """Findings that were held back or are marked absent, which are in no share."""

    @property
    def state(self) -> RequestState | None:
        """Whether it is open, merged or closed. None if that is not known.

        A sync stores a pull request's number before its details, and such a row only looks open.
        """
        request = self.request
        is_read = request.state != RequestState.OPEN or request.updated_at or request.title
        return RequestState(request.state) if is_read and request.state else None

    @property
    def tally(self) -> Tally:
        return Tally.sum(share.tally for share in self.shares)

    @property
    def url(self) -> str:
        return address_of(self.repo.name, self.number)


def numbers_in(repo: Repository) -> QuerySet[Any]:
    """Every number that the forge, a finding or a post has named, the highest first."""
    sources = (
        repo.requests.annotate(n=Coalesce("number", UNNUMBERED)),
        repo.findings.exclude(pull_request=None).annotate(n=Coalesce("pull_request", UNNUMBERED)),
        all_posts().filter(repo=repo).annotate(n=Coalesce("pull_request", UNNUMBERED)),
    )
    first, *others = (rows.order_by().values_list("n", flat=True) for rows in sources)
    numbers: QuerySet[Any] = first.union(*others).order_by("-n")
    return numbers


def is_known(repo: Repository, number: int) -> bool:
    """Whether any stored row mentions this pull request, so that every link to it has a page."""
    named = [all_posts().filter(numbered([number]), repo=repo), _findings(repo, [number])]
    tables = repo.runs, repo.commits, repo.postings
    others = [repo.requests.filter(number=number), *(t.filter(pull_request=number) for t in tables)]
    return any(rows.exists() for rows in (*others, *named))


def _findings(repo: Repository, numbers: Sequence[int]) -> QuerySet[Finding]:
    # A report with no number may be about no pull request at all. A post always is about one.
    belongs = Q(pull_request__isnull=False) | Q(placement=Placement.BODY)
    return all_findings().filter(numbered(numbers), belongs, repo=repo).order_by()


def summaries_of(repo: Repository, numbers: Sequence[int]) -> list[Summary]:
    requests = {request.number: request for request in repo.requests.filter(number__in=numbers)}
    shares: dict[int, dict[tuple[str, str], Share]] = defaultdict(dict)
    uncounted: dict[int, int] = defaultdict(int)
    groups = _findings(repo, numbers).values_list(
        "pull_request", "reviewer", "reviewer_kind", "outcome", "basis"
    )
    for number, reviewer, kind, outcome, basis, count, counted in groups.annotate(
        n=Count("*"), counted=Count("pk", filter=COUNTED)
    ):
        uncounted[number or UNNUMBERED] += count - counted
        if counted:
            share = shares[number or UNNUMBERED].setdefault((reviewer, kind), Share(reviewer, kind))
            share.tally.add(outcome, basis, counted)
    return [
        Summary(
            repo,
            number,
            requests.get(number) or PullRequest(repo=repo, number=number),
            sorted(shares[number].values(), key=lambda s: (-s.tally.findings, s.reviewer, s.kind)),
            uncounted[number],
        )
        for number in numbers
    ]


def add_findings(summary: Summary, most: int | None = None) -> None:
    """Load each reviewer's findings, up to `most`, the most severe first."""
    rows = _findings(summary.repo, [summary.number]).filter(COUNTED).defer("details")
    if most:
        alike = "reviewer", "reviewer_kind"
        turn = Window(RowNumber(), partition_by=alike, order_by=_GRAVEST_FIRST)
        rows = rows.annotate(turn=turn).filter(turn__lte=most)
    shares = {(share.reviewer, share.kind): share for share in summary.shares}
    for finding in rows.order_by(*_GRAVEST_FIRST):
        # An import may have added a reviewer since the shares were counted.
        if share := shares.get((finding.reviewer, finding.reviewer_kind)):
            share.findings.append(finding)
