"""A ticket's commits, pull requests and findings."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Max, Q, QuerySet

from reviews.domain.links.tickets import Keys
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Commit, Connection, Delivery, Finding, Mention, PullRequest
from reviews.models.links.tickets import FormerProject
from reviews.queries.commits import all_commits
from reviews.queries.findings import COUNTED, all_findings

MAX_MENTIONS = 300
Place = Mention.Place


class Projects:
    """The Jira projects that are configured, and those whose connection was removed."""

    def __init__(self) -> None:
        connections = Connection.objects.filter(kind=Connection.Kind.JIRA)
        self.homes = {key: jira for jira in connections for key in jira.options["projects"]}
        self._sites = dict(FormerProject.objects.values_list("key", "site_url"))
        self._sites |= {key: jira.link_url for key, jira in self.homes.items()}
        self.keys = Keys(self._sites)

    def knows(self, key: str) -> bool:
        return bool(self.keys.pattern.fullmatch(key))

    def url_of(self, key: str) -> str:
        """Return the ticket's URL in Jira, or "" if the site's URL is not known."""
        site = self._sites.get(key.rpartition("-")[0])
        return f"{site}/browse/{key}" if site else ""

    def home_of(self, key: str) -> Connection | None:
        return self.homes.get(key.rpartition("-")[0]) if self.knows(key) else None

    def writable(self) -> dict[str, Connection]:
        return {project: jira for project, jira in self.homes.items() if jira.sealed_secret}


@dataclass(frozen=True)
class Reviews:
    """The commits, pull requests, branches and findings that belong to one ticket."""

    commits: list[Commit]
    requests: list[PullRequest]
    branches: list[str]
    findings: QuerySet[Finding]

    @property
    def status(self) -> str:
        """The newest commit's stated review status, else `reviewed` if any has a reviewer."""
        stated = next((c.review_status for c in self.commits if c.review_status), "")
        return stated or ("reviewed" if any(c.approvals for c in self.commits) else "")

    @property
    def counts(self) -> dict[str, int]:
        counted = self.findings.filter(COUNTED)
        return counted.aggregate(all=Count("pk"), open=Count("pk", Q(outcome=Outcome.OPEN)))

    def summary(self) -> str:
        status = self.status or "no status"
        return "{status}; findings: {all}, open: {open}".format(status=status, **self.counts)


def creations() -> QuerySet[Delivery]:
    """The tickets that were created for findings. Each row's `result` is the key."""
    return Delivery.objects.filter(kind=Delivery.Kind.TICKET_CREATE).exclude(result="")


def reviews_of(key: str) -> Reviews:
    refs: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    mentions = Mention.objects.filter(key=key).order_by(F("at").desc(nulls_last=True))
    for repo_id, place, ref in mentions.values_list("repo", "place", "ref")[:MAX_MENTIONS]:
        refs[repo_id][place].append(ref)
    commits: list[Commit] = []
    requests: list[PullRequest] = []
    created = creations().filter(result=key)
    about = Q(id__in=list(created.values_list("finding", flat=True)))
    for repo_id, named in refs.items():
        numbers = set(map(int, named[Place.REQUEST]))
        wanted = Q(sha__in=named[Place.COMMIT]) | Q(pull_request__in=numbers)
        commits += (own := list(all_commits().filter(wanted, repo=repo_id)))
        numbers |= {commit.pull_request for commit in own if commit.pull_request}
        pulls = PullRequest.objects.select_related("repo").filter(repo=repo_id, number__in=numbers)
        requests += pulls.exclude(title="")
        inside = Q(commit__in=[commit.sha for commit in own]) | Q(pull_request__in=numbers)
        about |= Q(repo=repo_id) & (inside | Q(id__in=named[Place.FINDING]))
    commits.sort(key=lambda commit: (commit.committed_at, commit.pk), reverse=True)
    branches = sorted({name for named in refs.values() for name in named[Place.BRANCH]})
    return Reviews(commits, requests, branches, all_findings().filter(about))


def keys_about(repo_id: int, findings: Iterable[Finding]) -> set[str]:
    """The tickets that these findings, their commits or their pull requests mention."""
    listed = list(findings)
    numbers = {finding.pull_request for finding in listed if finding.pull_request}
    merging = Commit.objects.filter(repo=repo_id, pull_request__in=numbers).values_list("sha")
    shas = {finding.commit for finding in listed}.union(*merging)
    mentions = Mention.objects.filter(repo=repo_id)
    refs: dict[str, set[Any]] = {
        Place.FINDING: {f.id for f in listed},
        Place.CREATED: {f.id for f in listed},
        Place.COMMIT: shas,
        Place.REQUEST: numbers,
    }
    return {
        key
        for place, some in refs.items()
        for key in mentions.filter(place=place, ref__in=some).values_list("key", flat=True)
    }


def mentioned(repo: str = "") -> QuerySet[Mention, Any]:
    """Each `key` with its `last` activity and number of `mentions`, newest first."""
    rows = Mention.objects.filter(repo__name=repo) if repo else Mention.objects.all()
    summed = rows.values("key").annotate(last=Max("at"), mentions=Count("pk"))
    return summed.order_by(F("last").desc(nulls_last=True), "key")
