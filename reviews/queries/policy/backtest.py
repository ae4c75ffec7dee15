"""What a noise filter would have done to the findings that reviewers have made."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from reviews.domain.outcomes.rates import JUDGED, Tally
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.noise import Facts, in_repository
from reviews.domain.policy.schema import NoiseFilter, Policy
from reviews.domain.policy.suggest import MINED, Past, Suggestion, suggest
from reviews.domain.wording import counted
from reviews.models import Finding, Repository
from reviews.queries.filters import Rows
from reviews.queries.findings import COUNTED
from reviews.queries.policy.enforcement import Enforcement
from reviews.queries.policy.means import Routes
from reviews.queries.policy.replay import (
    BATCH,  # noqa: F401 (a released name)
    Group,
    filter_id,
    replay,
    rule_id,
    tried,
    with_findings,
)

LISTED = 50
LISTED_IDS = 10


class RuleRow(NamedTuple):
    """One rule in a back-test, with the verdicts of the findings that it would hold back."""

    id: str
    rule: str
    tally: Tally


@dataclass
class Backtest:
    """The result of a back-test, with its text and JSON forms."""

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
    by_reviewer: Enforcement = field(default_factory=Enforcement)
    enforced: Tally = field(default_factory=Tally)
    """The part of `held` that is certain not to be shown."""
    unstopped: Tally = field(default_factory=Tally)
    """What is shown if every model ignores its instructions, so that only enforced rules apply."""
    overridden: Tally = field(default_factory=Tally)
    """Findings that `always_keep` protects, and that a mute holds back all the same."""
    dropped: Tally = field(default_factory=Tally)
    """Findings that the filter shows, and that a threshold or cap of their reviewer's drops."""
    beyond: Tally = field(default_factory=Tally)
    """`dropped`, plus the protected findings in ignored files that a vendor's key drops."""
    obeyed: Tally = field(default_factory=Tally)
    """What is shown if every model obeys: `after` without `beyond`."""

    @property
    def tried(self) -> Tally:
        return Tally.sum([self.held, self.after])

    @property
    def is_partly_enforced(self) -> bool:
        return self.enforced.findings < self.held.findings

    @property
    def rules(self) -> list[tuple[str, Tally]]:
        return sorted(self.by_rule.items(), key=lambda rule: (-rule[1].findings, rule[0]))

    @property
    def rule_rows(self) -> list[RuleRow]:
        return [RuleRow(rule_id(rule), rule, tally) for rule, tally in self.rules]

    def summary(self, quoted: Callable[[str], str] = str) -> str:
        """The main figures as text, for the command, a commit message or a pull request.

        `quoted` escapes each line that contains a reviewer's name.
        """
        tried, held, sure = self.tried, self.held, self.enforced
        if not tried.findings:
            return "There are no past findings to try it on."

        def part(count: int, whole: int, enforced: int) -> str:
            rest = f" if every model obeys; {enforced:,} enforced" if enforced < count else ""
            return f"{count:,} of {whole:,}{rest}"

        lost = part(held.acceptance.count, tried.acceptance.count, sure.acceptance.count)
        if more := self.beyond.acceptance.count:
            lost += f" by the filter, and {more:,} more by reviewers' own settings"
        rates = f"{self.before.acceptance} before, {self.unstopped.acceptance} after"
        if self.is_partly_enforced:
            rates += f", {self.obeyed.acceptance} if every model obeys"
        lines = [
            f"Back-test on {counted(tried.findings, 'past finding')}:",
            f"- held back in all: {self.by_reviewer.total.figures}",
            *(f"  - {quoted(line)}" for line in self.by_reviewer.lines()),
            f"- accepted findings lost: {lost}",
            f"- noise removed: {part(held.noise.count, tried.noise.count, sure.noise.count)}",
            f"- acceptance: {rates}",
        ]
        for words, tally in (
            ("override_keep holds back {} that always_keep protects", self.overridden),
            ("reviewers' own settings also drop {} that the filter shows", self.dropped),
        ):
            if tally.findings:
                said = words.format(counted(tally.findings, "finding"))
                lines.append(f"- warning: {said}; {tally.acceptance.count:,} accepted")
        if count := self.held_before:
            lines.append(f"- would come back: {len(self.returned):,} of {count:,} held back before")
        if count := len(self.never_reviewed):
            missed = counted(count, "protected finding")
            lines.append(f"- warning: exporting ignore_files would lose {missed}")
        if self.foretold:
            more = len(self.foretold) - LISTED_IDS
            ids = " ".join(self.foretold[:LISTED_IDS]) + (f" and {more:,} more" if more > 0 else "")
            lines.append(f"- WARNING: hides findings that foretold errors: {ids}")
        return "\n".join([*lines, *(f"- {caveat}" for caveat in self.by_reviewer.caveats)])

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
        heading = ["Matches, by the first rule that applies:"] if self.rules else []
        return "\n".join([*lines, self.summary(), *heading, *rules])

    def as_json(self) -> dict[str, Any]:
        """The result for `--json` and the API. Unlike the text, it does not shorten any list."""
        return {
            "accepted_lost": [_named(f) | {"rule": rule} for f, rule in self.lost_findings()],
            "findings": self.tried.findings,
            "hidden": self.held.outcomes,
            "by_reviewer": self.by_reviewer.as_json(),
            "not_reached": {s.reviewer: s.unreached for s in self.by_reviewer if s.unreached},
            "enforced": self.enforced.outcomes,
            "overridden": self.overridden.outcomes,
            "dropped_by_own_settings": self.dropped.outcomes,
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


def backtest(
    repo: Repository | None, rules: NoiseFilter, targets: Collection[str] | None = None
) -> Backtest:
    """Replay a noise filter on a repository's findings, or on all findings if `repo` is None.

    Pass `targets` to count enforcement for those targets instead of the repository's saved ones.
    """
    routes = Routes(repo, targets)
    result = Backtest(filter_id=filter_id(rules), by_reviewer=Enforcement(assumed=routes.assumed))
    tallies = {
        Group.BEFORE: result.before,
        Group.AFTER: result.after,
        Group.HELD: result.held,
        Group.ENFORCED: result.enforced,
        Group.UNSTOPPED: result.unstopped,
        Group.OVERRIDDEN: result.overridden,
        Group.DROPPED: result.dropped,
        Group.BEYOND: result.beyond,
        Group.OBEYED: result.obeyed,
    }
    lists = {
        Group.PROTECTED: result.never_reviewed,
        Group.FORETOLD: result.foretold,
        Group.RETURNED: result.returned,
    }

    for fate, ids in replay(repo, rules, routes):
        for group in (group for group in Group if group.has(fate)):
            if group in tallies:
                tallies[group].add(fate.outcome, fate.basis, len(ids))
            elif group in lists:
                lists[group] += ids
        if fate.rule:
            result.by_reviewer.counts[fate.reviewer][fate.means] += len(ids)
            result.by_rule[fate.rule].add(fate.outcome, fate.basis, len(ids))
            if fate.outcome == Outcome.ACCEPTED:
                result.lost |= dict.fromkeys(ids, fate.rule)
    return result


def decided_history(repo: Repository | None) -> list[Past]:
    """The latest findings that have a verdict, oldest first."""
    decided = replayable(repo).exclude(outcome=Outcome.OPEN).order_by("-first_seen", "id")
    columns = "id", "outcome", "basis", "reason", "repo_id", *Facts._fields
    history = []
    for id, outcome, basis, reason, repo_id, *fields in decided.values_list(*columns)[:MINED]:
        persons_reason = reason if basis in JUDGED else ""
        facts = in_repository(repo_id, Facts._make(fields))
        history.append(Past(id, outcome, persons_reason, facts))
    return history[::-1]


def suggestions(repo: Repository | None, policy: Policy) -> list[Suggestion]:
    """The proven suggestions for a policy. `suggestions.Advice` gives the tentative ones too."""
    return suggest(decided_history(repo), policy)


def suggestion_json(suggestion: Suggestion) -> dict[str, Any]:
    effects = {"older": vars(suggestion.older), "newer": vars(suggestion.newer)}
    return {"id": suggestion.id, **vars(suggestion), **effects}
