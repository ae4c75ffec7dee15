"""Measure a reviewer's findings in the period when its config files were in a given state."""

from collections import Counter
from dataclasses import dataclass
from math import sqrt
from typing import Any, NamedTuple

from django.db.models import Count, Q

from reviews.adoption.states import Pair, State
from reviews.domain.dates import UNDATED
from reviews.domain.estimates.differences import FEWEST_REQUESTS
from reviews.domain.estimates.intervals import student
from reviews.domain.outcomes.rates import Tally
from reviews.effects.weighing import Frequency, ratio
from reviews.formats.targets.keys import target_of
from reviews.models import PolicyVersion, Repository
from reviews.queries.metrics import Selection
from reviews.queries.rivals import visits


@dataclass(frozen=True)
class Observed:
    """One reviewer's figures for the period of one `State`."""

    state: State
    selection: Selection
    tally: Tally
    comments: Frequency
    """Its comments per pull request that it reviewed in that time, with or without a finding."""

    @property
    def is_small(self) -> bool:
        return self.comments.requests < FEWEST_REQUESTS

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of the comments per pull request.

        It is the Poisson score interval, widened because comments cluster on pull requests.
        """
        count, requests = self.comments.comments, self.comments.requests
        if requests < 2:
            return None
        variance = (self.comments.squares - count * count / requests) / (requests - 1)
        clump = max(1, variance * requests / count) if count else 1
        margin = student(requests - 1) ** 2 * clump
        centre, spread = count + margin / 2, sqrt(margin * (count + margin / 4))
        return max(0, centre - spread) / requests, (centre + spread) / requests

    def as_json(self) -> dict[str, Any]:
        rates = self.tally.as_json() | self.tally.requests_as_json()
        del rates["key"]
        return rates | {
            "commit": self.state.commit,
            "since": self.state.since,
            "until": self.state.until,
            "requests_reviewed": self.comments.requests,
            "comments_per_request": self.comments.rate,
            "comments_per_request_interval": self.interval,
        }


class Reviewed(NamedTuple):
    """The figures under each compared state, for one of the names that the reviewer posts under."""

    name: str
    sides: list[Observed]

    @property
    def is_comparable(self) -> bool:
        return len(self.sides) == 2 and all(side.comments.requests for side in self.sides)

    @property
    def shifts(self) -> dict[str, bool]:
        """The figures that differ by more than chance explains, and whether each rose."""
        if not self.is_comparable:
            return {}
        old, new = self.sides
        found = {}
        seen = None if old.is_small or new.is_small else ratio(old.comments, new.comments)
        if seen and not seen.low <= 1 <= seen.high:
            found["comments_per_request"] = seen.low > 1
        for name in "acceptance", "false_positives":
            before, after = getattr(old.tally, name), getattr(new.tally, name)
            if before.is_clearly_above(after) or after.is_clearly_above(before):
                found[name] = after.value > before.value
        return found


def observe(pair: Pair) -> list[Reviewed]:
    names = _names_of(pair.repo, pair.later.target)
    return [Reviewed(n, [_under(pair.repo, n, state) for state in pair.states]) for n in names]


def _names_of(repo: Repository, target: str) -> list[str]:
    """The reviewer names in this repository that read the target's files.

    A team can rename a reviewer, so the account is checked as well as the name.
    """
    names = [tally.key for tally in Selection({"repo": repo.name}).tallies("reviewer") if tally.key]
    accounts = repo.findings.values_list("account", flat=True)
    account = {name: "".join(accounts.filter(reviewer=name)[:1]) for name in names}
    return [name for name in names if (target_of(account[name]) or target_of(name)) == target]


def _under(repo: Repository, name: str, state: State) -> Observed:
    since, until = (moment and moment.isoformat() for moment in (state.since, state.until))
    given = {"repo": repo.name, "reviewer": name, "since": since, "until": until}
    selection = Selection(given | ({} if since else {"undated": "false"}))
    tally = selection.total()
    selection.clustering(total=tally.findings).describe([(None, tally)], lambda: None)
    counts: Counter[str] = Counter(dict(selection.rows.values_list("change").annotate(Count("pk"))))
    within = Q(seen_at__gt=UNDATED)
    within &= Q(seen_at__gte=state.since) if state.since else Q()
    within &= Q(seen_at__lt=state.until) if state.until else Q()
    reviewed = {change for change, _ in visits(repo, name, within)} | counts.keys()
    return Observed(state, selection, tally, Frequency.of(counts[change] for change in reviewed))


def versions_meanwhile(pair: Pair) -> list[PolicyVersion]:
    """The policy versions that went live in the compared periods, and may also explain a change."""
    live = pair.repo.policies.exclude(live_at=None).order_by("number")
    live = live.filter(live_at__gte=pair.earlier.since) if pair.earlier.since else live
    return list(live.filter(live_at__lt=pair.later.until) if pair.later.until else live)
