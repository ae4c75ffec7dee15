"""How often the judge, and the built-in readers, agree with the team's manual verdicts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from django.conf import settings
from django.db.models import QuerySet

from reviews.domain.outcomes.opinions import is_by_a_model
from reviews.domain.outcomes.rates import DECIDED, Rate
from reviews.domain.outcomes.verdicts import MODEL, Basis, Outcome, deciding
from reviews.judge.cases import readers_verdict
from reviews.judge.checking import sample_of
from reviews.models import Evidence, Finding, JudgeCheck, Repository
from reviews.models.bulk import chunks
from reviews.queries.evidence import standing_evidence
from reviews.queries.findings import COUNTED

# With fewer, even a judge that always agrees could be wrong one time in five.
MIN_CHECKED = 20


class Mode(StrEnum):
    """Whether the judge is off, is only being checked, or gives verdicts."""

    OFF = "off"
    TRIAL = "trial"
    DECIDING = "deciding"


@dataclass(frozen=True)
class Checked:
    """One finding with the team's, the judge's and the readers' verdicts.

    `open` means abstained.
    """

    finding: Finding
    judge: str
    readers: str

    @property
    def team(self) -> str:
        return self.finding.outcome


@dataclass(frozen=True)
class Score:
    """How well the judge, or the built-in readers, match the team's manual verdicts."""

    verdicts: Sequence[tuple[Finding, str]]

    @property
    def agreement(self) -> Rate:
        return self._rate(lambda team, given: team == given)

    @property
    def agreement_on_acceptance(self) -> Rate:
        """Agreement on only whether a finding was accepted, which is what acceptance depends on."""
        return self._rate(
            lambda team, given: (team == Outcome.ACCEPTED) == (given == Outcome.ACCEPTED)
        )

    @property
    def abstained(self) -> int:
        return sum(given == Outcome.OPEN for _, given in self.verdicts)

    @property
    def confusion(self) -> dict[str, dict[str, int]]:
        """Counts of findings by the team's verdict, and then by the verdict being scored."""
        counts = Counter((finding.outcome, given) for finding, given in self.verdicts)
        return {team: {given: counts[team, given] for given in Outcome} for team in DECIDED}

    def _rate(self, agree: Callable[[str, str], bool]) -> Rate:
        requests = defaultdict(list)
        for finding, given in self.verdicts:
            if given != Outcome.OPEN:
                requests[finding.repo_id, finding.change].append(agree(finding.outcome, given))
        return Rate.over((sum(agreed), len(agreed)) for agreed in requests.values())


@dataclass(frozen=True)
class Agreement:
    """Everything that the Judge page, its API route and its command report."""

    mode: Mode
    models: list[str]
    checked: list[Checked]
    waiting: int
    """While too few are checked, how many more the next sync will send to the judge."""
    resting: Rate
    """The verdicts that are a model's opinion, among all that rates count."""

    @property
    def is_checked(self) -> bool:
        return len(self.checked) >= MIN_CHECKED

    @property
    def verdicts_needed(self) -> int:
        return max(0, MIN_CHECKED - len(self.checked) - self.waiting)

    @cached_property
    def judge(self) -> Score:
        return Score([(one.finding, one.judge) for one in self.checked])

    @cached_property
    def readers(self) -> Score:
        return Score([(one.finding, one.readers) for one in self.checked])

    @cached_property
    def judge_where_unsure(self) -> Score:
        """The judge's score on only the hard cases, those that the readers left open."""
        return Score([(c.finding, c.judge) for c in self.checked if c.readers == Outcome.OPEN])

    @property
    def disagreements(self) -> list[Checked]:
        return [one for one in self.checked if one.judge not in (one.team, Outcome.OPEN)]


def agreement_in(repo: Repository | None) -> Agreement:
    """Measure the judge in one repository or, with None, in all that the caller may read.

    It uses the answers that syncs have stored, and calls no model.
    """
    findings = (repo.findings if repo else Finding.objects).all()
    checks = (repo.checks if repo else JudgeCheck.objects).all()
    mode = Mode.TRIAL if settings.JUDGE_TRIAL else Mode.DECIDING
    if settings.JUDGE_URL:
        checks, models = checks.filter(model=settings.JUDGE_MODEL), [settings.JUDGE_MODEL]
    else:
        mode, models = Mode.OFF, sorted(set(checks.values_list("model", flat=True)))
    checked = _checked(dict(checks.values_list("finding_id", "outcome")))
    waiting = 0
    if mode != Mode.OFF and len(checked) < MIN_CHECKED:
        others = findings.exclude(id__in=[one.finding.id for one in checked])
        waiting = len(list(sample_of(others, MIN_CHECKED - len(checked))))
    return Agreement(mode, models, checked, waiting, _resting(findings))


def _checked(answers: dict[str, str]) -> list[Checked]:
    """Pair each stored answer with the finding's current manual verdict, if it still has one."""
    checked: list[Checked] = []
    for ids in chunks(answers):
        standing = standing_evidence(ids)
        decided = Finding.objects.filter(id__in=ids, basis=Basis.MANUAL).select_related("repo")
        checked += (Checked(f, answers[f.id], readers_verdict(standing[f.id])) for f in decided)
    return sorted(checked, key=lambda one: (one.finding.first_seen, one.finding.id), reverse=True)


def _resting(findings: QuerySet[Finding]) -> Rate:
    decided = findings.filter(COUNTED, outcome__in=DECIDED)
    read = Evidence.objects.filter(actor__startswith=MODEL).values("finding")
    candidates: Iterable[str] = decided.filter(id__in=read).values_list("id", flat=True)
    strongest = (deciding(e) for ids in chunks(candidates) for e in standing_evidence(ids).values())
    return Rate(sum(is_by_a_model(item) for item in strongest if item), decided.count())
