"""Estimate how many accepted findings each rule hides, and flag the rules that hide too many."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from django.db.models import Count, F, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from reviews.domain.outcomes.rates import Rate
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.progress import Progress, silent
from reviews.effects.rules import rules_in
from reviews.formats.config import policy_file
from reviews.models import Repository, Tuning
from reviews.moderation.estimating import LATEST, PATIENCE, Hidden, hidden_among, is_costly
from reviews.moderation.models import Act, Mode, ModeratedReviewer, UndoneRule
from reviews.moderation.reach import Switches, undone_rules
from reviews.services import outbox

_ACCEPTED = Q(finding__outcome=Outcome.ACCEPTED)
_OPEN = Q(finding__outcome=Outcome.OPEN)


class Flag(NamedTuple):
    """A rule that still folds, and whose latest sample has too many accepted findings."""

    repo: str
    rule: str
    rule_id: str
    accepted: int
    latest: int


@dataclass
class RuleCost:
    """What one rule has folded, and how its visible sample was received."""

    id: str
    rule: str
    comments: Counter[str] = field(default_factory=Counter)
    """By `Act.State`. The other counts are of findings, since one can be posted several times."""
    folded: int = 0
    accepted_in_dry_run: int = 0
    """Accepted findings that the rule matched in a dry run. People saw them, so this is exact."""
    sample: Rate = field(default_factory=lambda: Rate(0, 0))
    """The accepted share of the whole sample, which covers the same period as the folded."""
    decided: int = 0
    flag: Flag | None = None
    undone: UndoneRule | None = None

    @property
    def by_state(self) -> list[tuple[Act.State, int]]:
        return [(state, self.comments[state]) for state in Act.State if self.comments[state]]

    @property
    def undecided(self) -> int:
        return self.sample.total - self.decided

    @property
    def is_flagged(self) -> bool:
        return self.flag is not None

    @property
    def hidden(self) -> Hidden | None:
        """The estimate of accepted findings hidden. None with nothing folded, or no verdicts."""
        return hidden_among(self.folded, self.sample) if self.folded and self.decided else None


def costs(repo: Repository) -> list[RuleCost]:
    """Each rule that has held a comment back: the flagged first, then by how much they fold."""
    acts, rules = repo.acts.order_by(), dict[str, RuleCost]()
    by_state = acts.values_list("rule_id", "rule", "state").annotate(
        Count("id"), Count("finding", distinct=True)
    )
    for id, rule, state, comments, findings in by_state:
        cost = rules.setdefault(id, RuleCost(id, rule))
        cost.comments[state] = comments
        if state == Act.State.FOLDED:
            cost.folded = findings
    seen = acts.filter(state__in=[Act.State.SAMPLE, Act.State.WOULD_FOLD], rule_id__in=rules)
    by_request = seen.values_list("rule_id", "state", "pull_request").annotate(
        accepted=Count("finding", distinct=True, filter=_ACCEPTED),
        open=Count("finding", distinct=True, filter=_OPEN),
        total=Count("finding", distinct=True),
    )
    samples = defaultdict(list)
    for id, state, _, accepted, still_open, total in by_request:
        if state == Act.State.SAMPLE:
            samples[id].append((accepted, total))
            rules[id].decided += total - still_open
        else:
            rules[id].accepted_in_dry_run += accepted
    flagged = {flag.rule_id: flag for flag in flags(Repository.objects.filter(pk=repo.pk))}
    undone = {row.rule_id: row for row in repo.undone_rules.all()}
    for id, cost in rules.items():
        cost.sample = Rate.over(samples[id])
        cost.flag = flagged.get(id)
        cost.undone = undone.get(id)
    return sorted(
        rules.values(), key=lambda c: (not c.flag, -c.folded, -c.comments.total(), c.rule)
    )


class _Rule(NamedTuple):
    """One rule in one repository."""

    repo_id: int
    repo: str
    rule: str
    rule_id: str


class _Sampled(NamedTuple):
    """One comment in a rule's visible sample."""

    reviewer: str
    pull_request: int
    is_accepted: bool


def flags(repos: QuerySet[Repository]) -> list[Flag]:
    """The flagged rules of these repositories.

    A rule is not flagged if it is undone, has left the live policy, or its reviewers are off.
    """
    moderated = ModeratedReviewer.objects.filter(repo__in=repos).values("repo")
    sample = Act.objects.filter(repo__in=moderated, state=Act.State.SAMPLE, finding__isnull=False)
    counted = sample.filter(~_OPEN | Q(posted_at__lt=timezone.now() - PATIENCE))
    place = Window(RowNumber(), [F("repo"), F("rule_id")], ["-posted_at", "-id"])
    latest = counted.annotate(place=place).filter(place__lte=LATEST).order_by()
    samples: dict[_Rule, list[_Sampled]] = defaultdict(list)
    columns = "repo", "repo__name", "rule", "rule_id", "finding__reviewer", "pull_request"
    rows = latest.values_list(*columns, "finding__outcome")
    for repo_id, repo, rule, rule_id, reviewer, pull_request, outcome in rows:
        sampled = _Sampled(reviewer, pull_request, is_accepted=outcome == Outcome.ACCEPTED)
        samples[_Rule(repo_id, repo, rule, rule_id)].append(sampled)
    accepted = {key: [one for one in own if one.is_accepted] for key, own in samples.items()}
    costly = [key for key, own in accepted.items() if is_costly(one.pull_request for one in own)]
    if not costly:
        return []
    switches, undone, rules_of = Switches(None), undone_rules(None), cache(_rules_of)
    return sorted(
        Flag(key.repo, key.rule, key.rule_id, len(accepted[key]), len(samples[key]))
        for key in costly
        if (key.repo_id, key.rule) not in undone
        and any(switches.mode(key.repo_id, one.reviewer) != Mode.OFF for one in accepted[key])
        and key.rule in rules_of(key.repo_id)
    )


def _rules_of(repo_id: int) -> set[str]:
    text = Tuning.objects.filter(repo=repo_id).values_list("live__text", flat=True).first()
    return (
        {rule.reason for rule in rules_in(policy_file.parse(text).noise_filter)} if text else set()
    )


def alert_of_flags(repo: Repository, progress: Progress = silent) -> None:
    """Send an admin alert for each flagged rule. It repeats about weekly while the flag lasts."""
    for flag in flags(Repository.objects.filter(pk=repo.pk)):
        said = (
            f"People accepted {flag.accepted} of the latest {flag.latest} comments that the rule "
            f'"{flag.rule}" holds back and that were left visible. See the Moderation page.'
        )
        outbox.alert("rule_hides_accepted_findings", repo, said, repo, once_for=flag.rule_id)
