"""Compute an experiment's results, and list the findings behind each count."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from reviews.domain.review.paired import FEWEST_CHANGES, Difference, paired
from reviews.models import Experiment, Finding, Novelty, PolicyVersion, Sample


@dataclass(frozen=True)
class Comparison:
    """An experiment's result so far: its progress, and how its two sides differ.

    `measures` has the keys `accepted` and `rejected` (past findings raised again), `new`, `tokens`
    and `ms`.
    """

    samples: int
    finished: int
    errors: list[str]
    """A change on which either side failed is left out of both."""
    measures: dict[str, Difference]

    @property
    def compared(self) -> int:
        return self.finished - len(self.errors)

    @property
    def is_too_small(self) -> bool:
        return self.compared < FEWEST_CHANGES

    @property
    def winner(self) -> str:
        """`first`, `second`, `mixed`, or an empty string when there is no clear difference."""
        accepted, rejected = self.measures["accepted"], self.measures["rejected"]
        better = set()
        if accepted.is_clear:
            better.add("second" if accepted.second > accepted.first else "first")
        if rejected.is_clear:
            better.add("second" if rejected.second < rejected.first else "first")
        return "mixed" if len(better) > 1 else "".join(better)

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"winner": self.winner or None}


def compare(experiment: Experiment) -> Comparison:
    samples = list(experiment.samples.all())
    rows: dict[str, list[Any]] = {n: [] for n in ("accepted", "rejected", "new", "tokens", "ms")}
    errors = []
    for sample in samples:
        sides = sample.results or []
        if sample.error:
            errors.append(f"{sample}: {sample.error}")
        elif sides:
            for name in "accepted", "rejected":
                past = set(getattr(sample, name))
                rows[name].append([*(len(past & set(side["found"])) for side in sides), len(past)])
            for name in "new", "tokens", "ms":
                rows[name].append([*(side[name] for side in sides), 1])
    finished = sum(sample.results is not None for sample in samples)
    return Comparison(len(samples), finished, errors, {n: paired(row) for n, row in rows.items()})


class PastFinding(NamedTuple):
    """A finding from the original review, and whether each side raised it again."""

    id: str
    finding: Finding | None
    """None once it has been removed, or merged into another."""
    sample: Sample
    found_by: list[bool]


def past_findings(experiment: Experiment, measure: str) -> list[PastFinding]:
    """What the measure `accepted` or `rejected` counts, and which sides raised each again."""
    counted = [(id, sample) for sample in _compared(experiment) for id in getattr(sample, measure)]
    findings = Finding.objects.in_bulk([id for id, _ in counted])
    return [
        PastFinding(id, findings.get(id), sample, [id in s["found"] for s in sample.results or ()])
        for id, sample in counted
    ]


def counted_novelties(experiment: Experiment) -> QuerySet[Novelty]:
    """The new findings of the changes on which both sides answered."""
    return Novelty.objects.filter(sample__in=_compared(experiment))


def _compared(experiment: Experiment) -> list[Sample]:
    return [sample for sample in experiment.samples.all() if sample.is_compared]


def experiments_on(version: PolicyVersion) -> QuerySet[Experiment]:
    """The finished experiments that have this version as a side."""
    done = Experiment.objects.filter(state=Experiment.State.DONE).select_related("first", "second")
    return done.filter(Q(first=version) | Q(second=version))
