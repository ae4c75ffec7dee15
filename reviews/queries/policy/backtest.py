"""What a noise filter would have done to the findings that reviewers have made."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from reviews.domain.outcomes.rates import JUDGED, Tally
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.noise import Facts
from reviews.domain.policy.schema import NoiseFilter, Policy
from reviews.domain.policy.suggest import Past, Suggestion, suggest
from reviews.models import Finding, Repository
from reviews.queries.filters import Rows
from reviews.queries.findings import COUNTED
from reviews.queries.policy.replay import (
    BATCH,  # noqa: F401 (a released name)
    Fate,
    Group,
    filter_id,
    replay,
    rule_id,
    tried,
    with_findings,
)

LISTED = 50
LISTED_IDS = 10
MINED = 10_000


class RuleRow(NamedTuple):
    id: str
    rule: str
    tally: Tally


@dataclass
class Backtest:
    before: Tally = field(default_factory=Tally)
    """What was shown at the time."""
    after: Tally = field(default_factory=Tally)
    held: Tally = field(default_factory=Tally)
    by_rule: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    lost: dict[str, str] = field(default_factory=dict)
    """The accepted findings that are held back, each with the rule that does it."""
    never_reviewed: list[str] = field(default_factory=list)
    """Findings that `always_keep` protects, in files that an export hides from the reviewer."""
    foretold: list[str] = field(default_factory=list)
    """Hidden findings that a production error later matched."""
    returned: list[str] = field(default_factory=list)
    """Findings that were held back at the time, and that this filter shows."""
    filter_id: str = ""

    @property
    def tried(self) -> Tally:
        return Tally.sum([self.held, self.after])

    @property
    def rules(self) -> list[tuple[str, Tally]]:
        return sorted(self.by_rule.items(), key=lambda rule: (-rule[1].findings, rule[0]))

    @property
    def rule_rows(self) -> list[RuleRow]:
        return [RuleRow(rule_id(rule), rule, tally) for rule, tally in self.rules]

    def summary(self) -> str:
        tried = self.tried
        if not tried.findings:
            return "There are no past findings to try it on."
        lost, accepted = self.held.acceptance.count, tried.acceptance.count
        lines = [
            f"Back-test on {tried.findings:,} past findings:",
            f"- accepted findings lost: {lost:,} of {accepted:,}",
            f"- noise removed: {self.held.noise.count:,} of {tried.noise.count:,}",
            f"- held back in all: {self.held.findings:,}",
            f"- acceptance: {self.before.acceptance} before, {self.after.acceptance} after",
        ]
        if count := self.held_before:
            lines.append(f"- would come back: {len(self.returned):,} of {count:,} held back before")
        if count := len(self.never_reviewed):
            lines.append(
                f"- warning: exporting ignore_files would lose {count:,} protected findings"
            )
        if self.foretold:
            more = len(self.foretold) - LISTED_IDS
            ids = " ".join(self.foretold[:LISTED_IDS]) + (f" and {more:,} more" if more > 0 else "")
            lines.append(f"- WARNING: hides findings that foretold errors: {ids}")
        return "\n".join(lines)

    @property
    def held_before(self) -> int:
        return self.tried.findings - self.before.findings

    def as_text(self) -> str:
        lines = []
        for word, first, count in (
            ("lost", self.first_lost(), len(self.lost)),
            ("back", self.first_returned(), len(self.returned)),
        ):
            for finding, rule in first:
                lines.append(f"{word}  {finding.id}  {finding.title}" + (rule and f"  [{rule}]"))
            if count > len(first):
                lines.append(f"{word}  Showing {len(first)} of {count:,}. --json lists them all.")
        rules = (f"{tally.findings:6,}  {rule}" for rule, tally in self.rules)
        return "\n".join([*lines, self.summary(), *rules])

    def as_json(self) -> dict[str, Any]:
        """Every list is whole."""
        return {
            "accepted_lost": [_named(f) | {"rule": rule} for f, rule in self.lost_findings()],
            "findings": self.tried.findings,
            "hidden": self.held.outcomes,
            "before": self.before.as_json(),
            "after": self.after.as_json(),
            "rules": [{"rule": rule, "hidden": tally.outcomes} for rule, tally in self.rules],
            "protected_in_ignored_files": self.never_reviewed,
            "hidden_before_errors": self.foretold,
            "held_back_before": self.held_before,
            "would_come_back": [
                _named(f) | {"outcome": f.outcome}
                for f, _ in with_findings(dict.fromkeys(self.returned, ""))
            ],
        }

    def lost_findings(self) -> list[tuple[Finding, str]]:
        return with_findings(self.lost)

    def first_lost(self) -> list[tuple[Finding, str]]:
        return with_findings(dict(islice(self.lost.items(), LISTED)))

    def first_returned(self) -> list[tuple[Finding, str]]:
        return with_findings(dict.fromkeys(self.returned[:LISTED], ""))


def _named(finding: Finding) -> dict[str, str]:
    return {"id": finding.id, "title": finding.title, "path": finding.path}


def replayable(repo: Repository | None) -> Rows:
    """The findings that people saw, and so could give a verdict on."""
    return tried(repo).filter(COUNTED)


def backtest(repo: Repository | None, rules: NoiseFilter) -> Backtest:
    result = Backtest(filter_id=filter_id(rules))
    tallies = {Group.BEFORE: result.before, Group.AFTER: result.after, Group.HELD: result.held}
    lists = {
        Group.PROTECTED: result.never_reviewed,
        Group.FORETOLD: result.foretold,
        Group.RETURNED: result.returned,
    }

    @cache
    def groups_of(fate: Fate) -> list[Group]:
        return [group for group in Group if group.has(fate)]

    for fate, ids in replay(repo, rules):
        for group in groups_of(fate):
            if group in tallies:
                tallies[group].add(fate.outcome, fate.basis, len(ids))
            elif group in lists:
                lists[group] += ids
        if fate.rule:
            result.by_rule[fate.rule].add(fate.outcome, fate.basis, len(ids))
            if fate.outcome == Outcome.ACCEPTED:
                result.lost |= dict.fromkeys(ids, fate.rule)
    return result


def suggestions(repo: Repository | None, policy: Policy) -> list[Suggestion]:
    decided = replayable(repo).exclude(outcome=Outcome.OPEN).order_by("-first_seen", "id")
    columns = "id", "outcome", "basis", "reason", "repo_id", *Facts._fields
    history = [
        Past(id, outcome, reason if basis in JUDGED else "", Facts(f"{owner} {change}", *rest))
        for id, outcome, basis, reason, owner, change, *rest in decided.values_list(*columns)[
            :MINED
        ]
    ]
    return suggest(history[::-1], policy)


def suggestion_json(suggestion: Suggestion) -> dict[str, Any]:
    effects = {"older": vars(suggestion.older), "newer": vars(suggestion.newer)}
    return {"id": suggestion.id, **vars(suggestion), **effects}
