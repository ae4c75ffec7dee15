"""What became of the past findings that a pattern is about."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from knowledge.models import Pattern
from reviews.domain.outcomes.rates import Tally
from reviews.domain.policy.reach import concerns
from reviews.domain.policy.values import compiled, covers
from reviews.models import Finding
from reviews.queries.findings import FindingFilter, all_findings

TRIED = 20_000
SHOWN = 20
_COLUMNS = "id", "path", "code", "reviewer", "outcome", "basis"


@dataclass
class Trial:
    tried: int = 0
    tally: Tally = field(default_factory=Tally)
    ids: list[str] = field(default_factory=list)
    missed: int = 0
    """Of its examples that quote code, those that the regex does not match."""

    @cached_property
    def findings(self) -> list[Finding]:
        return list(all_findings().filter(id__in=self.ids[:SHOWN]))

    def as_json(self) -> dict[str, Any]:
        counts = {"tried": self.tried, "examples_missed": self.missed}
        return counts | {"rates": self.tally.as_json(), "findings": self.ids[:SHOWN]}


class PastCode:
    """The newest findings' code, read once for any number of patterns."""

    def __init__(self, repo: str = "") -> None:
        self.scope = FindingFilter({"repo": repo, "counted": True}).qs
        self.rows = self._read(self.scope.exclude(code="")[:TRIED])

    def _read(self, findings: Any) -> dict[str, tuple[Any, ...]]:
        rows = findings.values_list(*_COLUMNS)
        return {id: (path, code.encode(), *rest) for id, path, code, *rest in rows}

    def trial(
        self, regex: str, paths: Sequence[str], examples: Collection[str] = (), key: str = ""
    ) -> Trial:
        """Its examples count too, and so does what the pattern itself reported."""
        search, trial = compiled(regex).search, Trial(len(self.rows))
        rows = self.rows | self._read(self.scope.filter(id__in=set(examples) - self.rows.keys()))
        for id, (path, code, reviewer, outcome, basis) in rows.items():
            matches = bool(search(code)) and covers(paths, path)
            trial.missed += id in examples and bool(code) and not matches
            if matches or id in examples or reviewer == f"pattern:{key}":
                trial.tally.add(outcome, basis)
                trial.ids.append(id)
        return trial


def example_ids(patterns: Sequence[Pattern]) -> dict[int, set[str]]:
    links = Finding.objects.filter(patterns__in=patterns)
    examples: dict[int, set[str]] = {pattern.pk: set() for pattern in patterns}
    for pattern_id, finding_id in links.values_list("patterns", "id"):
        examples[pattern_id].add(finding_id)
    return examples


def histories(patterns: Iterable[Pattern], repo: str = "") -> list[tuple[Pattern, Trial]]:
    listed, past = list(patterns), PastCode(repo)
    examples = example_ids(listed)
    return [(p, past.trial(p.regex, p.paths, examples[p.pk], p.key)) for p in listed]


def patterns_for(place: str, is_file: bool | None = None) -> list[Pattern]:
    return [pattern for pattern in Pattern.objects.all() if concerns(pattern.paths, place, is_file)]
