"""For each live rule and reviewer, the comments that the rule is about, before and after."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cache, cached_property
from itertools import chain

from reviews.domain.policy.noise import Sieve
from reviews.domain.policy.schema import NoiseFilter
from reviews.effects.rules import LiveRule, Rule
from reviews.effects.weighing import Change, Frequency, ratio, weigh
from reviews.effects.windows import History, Review, Seen, Sides
from reviews.formats.config import policy_file
from reviews.models import PolicyVersion, Repository


class Stage(StrEnum):
    """How far a comment got."""

    RAISED = "raised"
    POSTED = "posted"
    """Neither the gate nor our bot held it back."""
    SHOWN = "shown"
    """Moderation did not fold it either."""


@dataclass(frozen=True)
class Side:
    reviews: Sequence[Review]
    matching: Sequence[Sequence[Seen]]
    """For each of the reviews."""
    ends: datetime | None = None
    """What was folded later than this had been shown."""

    def _reached(self, one: Seen, stage: Stage) -> bool:
        is_folded = one.folded_at and (not self.ends or one.folded_at < self.ends)
        return stage == Stage.RAISED or not (one.was_held or (stage == Stage.SHOWN and is_folded))

    def ids(self, stage: Stage) -> list[str]:
        """The newest first."""
        found = (one for one in chain(*self.matching) if self._reached(one, stage))
        return [one.id for one in sorted(found, key=lambda one: (one.at, one.id), reverse=True)]

    @cached_property
    def at(self) -> dict[Stage, Frequency]:
        return {
            stage: Frequency.of(sum(self._reached(f, stage) for f in own) for own in self.matching)
            for stage in Stage
        }

    @property
    def others(self) -> Frequency:
        """The comments that no live rule is about."""
        return Frequency.of(sum(not one.rule for one in r.findings) for r in self.reviews)

    @property
    def without_findings(self) -> int:
        return sum(not review.findings for review in self.reviews)

    @property
    def first(self) -> datetime | None:
        return min((review.first for review in self.reviews), default=None)

    @property
    def last(self) -> datetime | None:
        return max((review.last for review in self.reviews), default=None)


@dataclass(frozen=True)
class Row:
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
    live: LiveRule
    rows: list[Row]
    """A reviewer that made no such comment on either side has none."""


def effects(repo: Repository, version: PolicyVersion, rules: Sequence[LiveRule]) -> list[Effect]:
    """Of these rules of the live version."""
    if not rules:
        return []
    whole = policy_file.parse(version.text).noise_filter
    around = cache(History(repo, whole).around)
    results = []
    for live in rules:
        matching = _matching(live.rule, whole)
        rows = [_row(*pair, live, matching) for pair in around(live.live_at).items()]
        rows = [row for row in rows if any(chain(row.before.matching, row.after.matching))]
        rows.sort(key=lambda row: -row.before.at[Stage.RAISED].comments)
        results.append(Effect(live, rows))
    return results


def _matching(rule: Rule, whole: NoiseFilter) -> Callable[[Review], list[Seen]]:
    """A rule is tried alone, so that another rule cannot make its comments seem to stop."""
    if not (alone := rule.alone_in(whole)):
        return lambda review: [one for one in review.findings if one.rule == rule.reason]
    sieve = Sieve(alone)

    def matching(review: Review) -> list[Seen]:
        held = [one for one in review.findings if one.rule]
        reasons = sieve.reasons([one.facts for one in held]) if held else []
        return [one for one, reason in zip(held, reasons, strict=True) if reason]

    return matching


def _row(
    reviewer: str, sides: Sides, live: LiveRule, matching: Callable[[Review], list[Seen]]
) -> Row:
    before = Side(sides.before, [*map(matching, sides.before)], live.live_at)
    after = Side(sides.after, [*map(matching, sides.after)])
    own = live.rule.reason
    first = Counter(f.rule for f in chain(*before.matching, *after.matching) if f.rule != own)
    return Row(reviewer, before, after, sides.straddling, first)
