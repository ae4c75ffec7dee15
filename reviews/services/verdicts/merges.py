"""Find out whether reviewed code has been merged, and in what form."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from reviews.domain.dates import CLOCK_SKEW, UNDATED
from reviews.domain.findings.threads import RequestState
from reviews.forges.registry import REQUEST_REFS
from reviews.gateways.git import graph, objects
from reviews.models import PullRequest, Repository
from reviews.models.bulk import chunks
from reviews.services.clones import remote_of


@dataclass(frozen=True)
class Landing:
    """Where and when a reviewed change was merged."""

    end: str
    """The commit that shows the code as it was accepted."""
    at: datetime
    base: str = ""
    """The base branch just before the merge. Empty outside a pull request."""


class Merges:
    """Finds the `Landing` of a pull request or a commit in one repository's clone."""

    def __init__(self, repo: Repository, clone: Path, tip: str) -> None:
        self.repo, self.clone, self.tip = repo, clone, tip

    @cached_property
    def _mainline(self) -> list[tuple[int, str]]:
        """The default branch's commits and times.

        A commit dated in the future takes its parent's.
        """
        misdated = set(self.repo.misdated.values_list("sha", flat=True))
        latest = (timezone.now() + CLOCK_SKEW).timestamp()
        line: list[tuple[int, str]] = []
        for time, sha in graph.mainline(self.clone, self.tip):
            is_believed = time <= latest and sha not in misdated
            line.append((time if is_believed else line[-1][0] if line else 0, sha))
        return line

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {sha: position for position, (_, sha) in enumerate(self._mainline)}

    def _landed_at(self, commit: str) -> int | None:
        """The position of the first commit of the default branch that holds this one."""
        if commit in self._positions:
            return self._positions[commit]
        if not self.repo.commits.filter(sha=commit).exists():
            return None
        later = graph.descendants(self.clone, commit, self.tip) & self._positions.keys()
        return min(map(self._positions.__getitem__, later), default=None)

    def _time(self, position: int) -> datetime:
        return datetime.fromtimestamp(self._mainline[position][0], UTC)

    def after_the_wait(self, commit: str, found_at: datetime) -> Landing | None:
        """Find the commit to compare with, for a finding outside any pull request.

        It is the first commit after the waiting period, so the answer does not depend on when a
        sync runs.
        """
        if found_at == UNDATED and (landed := self._landed_at(commit)) is not None:
            found_at = self._time(landed)
        due = (found_at + timedelta(days=settings.CODE_WAIT_DAYS)).timestamp()
        start = self._landed_at(commit) if self._mainline[-1][0] >= due else None
        if start is None:
            return None
        end = next(n for n in range(start, len(self._mainline)) if self._mainline[n][0] >= due)
        return Landing(self._mainline[end][1], self._time(end))

    def of_requests(self, numbers: Collection[int]) -> dict[int, Landing]:
        requests: dict[int, PullRequest] = {}
        named: dict[int, str] = {}
        for some in chunks(numbers):
            requests |= {r.number: r for r in self.repo.requests.filter(number__in=some)}
            commits = self.repo.commits.filter(pull_request__in=some).order_by("-id")
            for number, sha in commits.values_list("pull_request", "sha"):
                if number and self._landed_at(sha) is not None:
                    named[number] = sha
        heads = graph.fetch_request_heads(self.clone, remote_of(self.repo), numbers, REQUEST_REFS)
        stated = (sha for r in requests.values() for sha in (r.head, r.merge_commit) if sha)
        present = {n: o.sha for n, o in objects.look_up(self.clone, stated, "commit").items()}
        landings = {}
        for number in numbers:
            request = requests.get(number, PullRequest())
            head = heads.get(number) or present.get(request.head, "")
            merge = present.get(request.merge_commit) or named.get(number, "")
            if landing := self._landing(request, head, merge):
                landings[number] = landing
        return landings

    def head_as_of(self, landing: Landing, moment: datetime) -> str:
        """Return the pull request's head commit at that time, or "" if git cannot tell."""
        head = graph.as_of(self.clone, landing.end, moment)
        # After a rebase, the only commits that are so old are those of the base branch.
        is_of_base = head and graph.merge_base(self.clone, head, landing.base) == head
        return "" if is_of_base else head

    def _landing(self, request: PullRequest, head: str, merge: str) -> Landing | None:
        known = merge or head
        position = self._landed_at(known) if known else None
        if position is None and not (known and request.state == RequestState.MERGED):
            return None
        if position is not None:
            merge = merge or self._mainline[position][1]
        base, *merged = (graph.parents(self.clone, merge) if merge else []) or [self.tip]
        at = request.merged_at or self._time(-1 if position is None else position)
        return Landing(head or next(iter(merged), merge), at, base)
