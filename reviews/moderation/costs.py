"""What each rule costs, judged by the verdicts on the comments that were left visible."""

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
    id: str
    rule: str
    comments: Counter[str] = field(default_factory=Counter)
    """By `Act.State`. The other counts are of findings, since one can be posted several times."""
    folded: int = 0
    accepted_in_dry_run: int = 0
    """People saw these, so this is a count and not an estimate."""
    sample: Rate = field(default_factory=lambda: Rate(0, 0))
    """The accepted, over the whole sample. It is as old as what was folded, so the two compare."""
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
        """None until something is folded, and some of the sample has a verdict."""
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
        cost.sample, cost.flag, cost.undone = (
            Rate.over(samples[id]),
            flagged.get(id),
            undone.get(id),
        )
    return sorted(
        rules.values(), key=lambda c: (not c.flag, -c.folded, -c.comments.total(), c.rule)
    )


def flags(repos: QuerySet[Repository]) -> list[Flag]:
    """A flag ends when its rule is undone or leaves the live policy, or its reviewers are off."""
    moderated = ModeratedReviewer.objects.filter(repo__in=repos).values("repo")
    sample = Act.objects.filter(repo__in=moderated, state=Act.State.SAMPLE, finding__isnull=False)
    counted = sample.filter(~_OPEN | Q(posted_at__lt=timezone.now() - PATIENCE))
    place = Window(RowNumber(), [F("repo"), F("rule_id")], ["-posted_at", "-id"])
    latest = counted.annotate(place=place).filter(place__lte=LATEST).order_by()
    columns = "repo", "repo__name", "rule", "rule_id", "finding__reviewer", "pull_request"
    totals, accepted = Counter[tuple[int, str, str, str]](), defaultdict(list)
    for repo, name, rule, id, *where, outcome in latest.values_list(*columns, "finding__outcome"):
        totals[repo, name, rule, id] += 1
        if outcome == Outcome.ACCEPTED:
            accepted[repo, name, rule, id].append(where)
    if not (costly := {key: own for key, own in accepted.items() if is_costly(n for _, n in own)}):
        return []
    switches, undone, rules_of = Switches(None), undone_rules(None), cache(_rules_of)
    return sorted(
        Flag(name, rule, id, len(own), totals[repo, name, rule, id])
        for (repo, name, rule, id), own in costly.items()
        if (repo, rule) not in undone
        and any(switches.mode(repo, reviewer) != Mode.OFF for reviewer, _ in own)
        and rule in rules_of(repo)
    )


def _rules_of(repo_id: int) -> set[str]:
    text = Tuning.objects.filter(repo=repo_id).values_list("live__text", flat=True).first()
    return (
        {rule.reason for rule in rules_in(policy_file.parse(text).noise_filter)} if text else set()
    )


def alert_of_flags(repo: Repository, progress: Progress = silent) -> None:
    """Once for each rule, and again whenever the outbox has forgotten that, about weekly."""
    for flag in flags(Repository.objects.filter(pk=repo.pk)):
        said = (
            f"People accepted {flag.accepted} of the latest {flag.latest} comments that the rule "
            f'"{flag.rule}" holds back and that were left visible. See the Moderation page.'
        )
        outbox.alert("rule_hides_accepted_findings", repo, said, repo, once_for=flag.rule_id)
