"""What a spot check's answers say about the findings that it was drawn from."""

from collections import Counter
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from reviews.domain.estimates.clusters import Clusters
from reviews.domain.estimates.samples import (
    ALL_TOGETHER,
    BY_VERDICT,
    Estimate,
    Population,
    Said,
    Strata,
    estimate,
)
from reviews.domain.outcomes.rates import DECIDED, SMALL_SAMPLE, Rate
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Repository
from reviews.queries.metrics import Selection
from reviews.spot_checks.models import ROUND, Answer, SpotCheck, SpotPick

# The scorecard looks among so many of the newest checks.
CHECKS_CONSIDERED = 50


class Report:
    """The progress and estimated rates of one spot check.

    Pass it a check from `spot_checks()`, which prefetches all the rows that it needs.
    """

    def __init__(self, check: SpotCheck) -> None:
        self.check, self.populations = check, list(check.populations.all())
        drawn = list(check.picks.all())
        self.picks = [pick for pick in drawn if pick.number <= check.last_number]
        self.next_round = min(ROUND, len(drawn) - len(self.picks))
        self.answered = [pick for pick in self.picks if pick.answer]
        self.left = len(self.picks) - len(self.answered)
        # The order is random, so stopping early leaves a fair sample. Passing one over may not.
        reached = self.answered[-1].number if self.answered else 0
        self.reached = [pick for pick in self.picks if pick.number <= reached]
        self.passed_over = len(self.reached) - len(self.answered)
        self.outcomes: Counter[str] = sum(
            (Counter(part.outcomes) for part in self.populations), Counter()
        )

    @property
    def findings(self) -> int:
        return self.outcomes.total()

    @property
    def repos(self) -> list[str]:
        """The names of the repositories that had findings to draw from."""
        return sorted(part.repo.name for part in self.populations if part.outcomes)

    @property
    def acceptance_at_draw(self) -> Rate:
        return Rate(self.outcomes[Outcome.ACCEPTED], sum(self.outcomes[one] for one in DECIDED))

    @cached_property
    def _clusters(self) -> Clusters:
        return Clusters.of(request for part in self.populations for request in part.requests)

    @property
    def requests(self) -> int | None:
        """How many pull requests or commits the findings are on, if all of them were counted."""
        return self._clusters.requests if self._clusters.total == self.findings else None

    @property
    def has_few_requests(self) -> bool:
        return bool(self.requests) and self._clusters.effective_requests < SMALL_SAMPLE

    @cached_property
    def acceptance(self) -> Estimate | None:
        """Estimate acceptance. None while most correct findings have an unknown outcome.

        A wrong finding always counts as not accepted, so the estimate would otherwise be far too
        low.
        """
        answers = Counter(pick.answer for pick in self.answered)
        known = answers[Answer.ACCEPTED] + answers[Answer.WONT_FIX] + answers[Answer.IGNORED]
        if answers[Answer.VALID] > known:
            return None
        return self._rate(Answer.ACCEPTED, BY_VERDICT, Answer.CANT_TELL, Answer.VALID)

    @cached_property
    def false_positives(self) -> Estimate | None:
        """Estimate false positives as the plain share of the sample.

        The readers detect too few of them for weighting by verdict to help.
        """
        return self._rate(Answer.FALSE_POSITIVE, ALL_TOGETHER, Answer.CANT_TELL)

    def _rate(self, yes: Answer, strata: Strata, *unknown: Answer) -> Estimate | None:
        sample = [
            Said(p.outcome, p.request, None if p.answer in ("", *unknown) else p.answer == yes)
            for p in self.reached
        ]
        more = self.left or self.next_round
        return estimate(Population(self.outcomes, self._clusters), sample, strata, more)

    @cached_property
    def confusion(self) -> Counter[tuple[str, str]]:
        """How many findings had each inferred verdict and each answer."""
        return Counter((pick.inferred, pick.answer) for pick in self.answered)

    @property
    def agreement(self) -> Rate:
        """How often the automatic verdict matches the answer, where both give a verdict."""
        both = [p for p in self.answered if p.inferred in DECIDED and p.answer in DECIDED]
        return Rate(sum(pick.inferred == pick.answer for pick in both), len(both))


def spot_checks() -> QuerySet[SpotCheck]:
    """Newest first, with all that a `Report` reads."""
    # While a repository is being removed, a check may have lost all its findings.
    has_picks = Exists(SpotPick.objects.filter(spot_check=OuterRef("pk")))
    return SpotCheck.objects.filter(has_picks).prefetch_related("picks", "populations__repo")


class Checked(NamedTuple):
    """The results of a reviewer's spot check, as the scorecard shows them."""

    answered: int
    url: str
    acceptance: Estimate | None
    false_positives: Estimate
    drawn_at: datetime


def checked_reviewers(selection: Selection) -> dict[str, Checked]:
    """Find each reviewer's newest spot check that has enough answers and fits the selection.

    It fits if it was drawn since the selection's period began, and from exactly the selected
    repositories in which the reviewer has findings. None fits a selection of only some kinds of
    finding.
    """
    if selection.filters.given.keys() & {"category", "severity", "placement", "path"}:
        return {}
    in_view = Repository.objects.all()
    if name := selection.filters.given.get("repo"):
        in_view = in_view.filter(name=name)
    ids = set(in_view.values_list("pk", flat=True))
    checks = spot_checks().exclude(reviewer="")
    if name:
        checks = checks.filter(populations__repo__in=ids)
    if start := selection.filters.span[0]:
        checks = checks.filter(drawn_at__gte=start)
    found: dict[str, Checked] = {}
    for check in checks[:CHECKS_CONSIDERED]:
        report = Report(check)
        if check.reviewer in found or not _fits(report, selection, ids):
            continue
        acceptance, wrong = report.acceptance, report.false_positives
        if wrong and wrong.total >= SMALL_SAMPLE:
            found[check.reviewer] = Checked(
                len(report.answered), check.get_absolute_url(), acceptance, wrong, check.drawn_at
            )
    return found


def _fits(report: Report, selection: Selection, in_view: set[int]) -> bool:
    if any(part.outcomes and part.repo_id not in in_view for part in report.populations):
        return False
    others = in_view - {part.repo_id for part in report.populations}
    return not selection.rows.filter(reviewer=report.check.reviewer, repo__in=others).exists()
