"""Count the comments that each live rule matches, for each reviewer, before and after the rule."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from itertools import chain, compress, groupby
from operator import attrgetter

from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.schema import NoiseFilter
from reviews.effects.rules import LiveRule, Rule
from reviews.effects.weighing import Change, Frequency, ratio, weigh
from reviews.effects.windows import History, Review, Seen, Sides
from reviews.formats.config import policy_file
from reviews.models import PolicyVersion, Repository
from reviews.queries.findings import END_OF_TIME

Matching = Callable[[Review], list[Seen]]


class Stage(StrEnum):
    """How far a comment got on its way to a reader."""

    RAISED = "raised"
    POSTED = "posted"
    """Neither the gate nor our bot held it back."""
    SHOWN = "shown"
    """Moderation did not fold it either."""


class Side:
    """One reviewer's matching comments in one period: before or after a rule went live.

    A comment that was folded after `ends` counts as shown, because people saw it during the period.
    """

    def __init__(
        self, reviews: Sequence[Review], matching: Matching, ends: datetime = END_OF_TIME
    ) -> None:
        self._ends, by_request = ends, [*map(matching, reviews)]
        self.matching = list(chain(*by_request))
        self.at = {
            stage: Frequency.of(
                sum(self._reached(f, stage) for f in own) if own else 0 for own in by_request
            )
            for stage in Stage
        }
        self.others = Frequency.of(sum(not one.rule for one in r.findings) for r in reviews)
        """The comments that no live rule is about."""
        self.recorded = sum(review.is_recorded for review in reviews)
        self.first = min((review.first for review in reviews), default=None)
        self.last = max((review.last for review in reviews), default=None)

    def _reached(self, one: Seen, stage: Stage) -> bool:
        is_folded = one.folded_at is not None and one.folded_at < self._ends
        return stage == Stage.RAISED or not (one.was_held or (stage == Stage.SHOWN and is_folded))

    def ids(self, stage: Stage) -> list[str]:
        """The IDs of the matching findings that reached this stage, newest first."""
        found = (one for one in self.matching if self._reached(one, stage))
        return [one.id for one in sorted(found, key=lambda one: (one.at, one.id), reverse=True)]


@dataclass(frozen=True)
class Row:
    """The comparison for one rule and one reviewer, which is one row of the Effects page.

    `straddling` counts the pull requests that were left out for spanning the rule's date.
    """

    reviewer: str
    before: Side
    after: Side
    straddling: int
    caught_first: Counter[str]
    """The matching comments that another rule holds back first, by that rule."""

    @cached_property
    def shown(self) -> Change:
        return self._change(Stage.SHOWN)

    @cached_property
    def raised(self) -> Change:
        return self._change(Stage.RAISED)

    def _change(self, stage: Stage) -> Change:
        others = ratio(self.before.others, self.after.others)
        return weigh(self.before.at[stage], self.after.at[stage], others)


@dataclass(frozen=True)
class Effect:
    """One live rule, with its comparison for each reviewer."""

    live: LiveRule
    rows: list[Row]
    """A row for each reviewer that made such a comment, before or after."""


def effects(repo: Repository, version: PolicyVersion, rules: Sequence[LiveRule]) -> list[Effect]:
    """Measure these rules of the live version. Rules that matched no comment come last."""
    whole = policy_file.parse(version.text).noise_filter
    history, results = History(repo, whole), []
    for date, together in groupby(rules, attrgetter("live_at")):
        reviewers = history.around(date)
        for live in together:
            matching = _matching(live.rule, whole, history.facts)
            rows = [_row(*pair, live, matching) for pair in reviewers.items()]
            rows = [row for row in rows if row.before.matching or row.after.matching]
            results.append(Effect(live, sorted(rows, key=lambda row: -len(row.before.matching))))
    return sorted(results, key=lambda effect: not effect.rows)


def _matching(rule: Rule, whole: NoiseFilter, facts: Mapping[str, Facts]) -> Matching:
    """Make a function that picks the comments of a review that match one rule.

    The rule is tested alone, so that another rule cannot make its comments seem to stop.
    """
    if not (alone := rule.alone_in(whole)):
        return lambda review: [one for one in review.findings if one.rule == rule.reason]
    ids = set(compress(facts, Sieve(alone).reasons(list(facts.values()))))
    return lambda review: [one for one in review.findings if one.id in ids]


def _row(reviewer: str, sides: Sides, live: LiveRule, matching: Matching) -> Row:
    before, after = Side(sides.before, matching, live.live_at), Side(sides.after, matching)
    rules = (one.rule for one in before.matching + after.matching)
    caught_first = Counter(rule for rule in rules if rule != live.rule.reason)
    return Row(reviewer, before, after, sides.straddling, caught_first)
