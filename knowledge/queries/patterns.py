"""Try patterns on the code of past findings, and count those findings' verdicts."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from django.utils.text import slugify

from knowledge.models import Pattern
from knowledge.queries.groups import Recurring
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
    """The result of trying one pattern on past findings."""

    tried: int = 0
    tally: Tally = field(default_factory=Tally)
    ids: list[str] = field(default_factory=list)
    missed: int = 0
    """How many of the pattern's examples have code that the regex does not match."""

    @cached_property
    def findings(self) -> list[Finding]:
        return list(all_findings().filter(id__in=self.ids[:SHOWN]))

    def as_json(self) -> dict[str, Any]:
        counts = {"tried": self.tried, "examples_missed": self.missed}
        return counts | {"rates": self.tally.as_json(), "findings": self.ids[:SHOWN]}


class _Flagged(NamedTuple):
    """The columns of a finding that a trial needs."""

    path: str
    code: bytes
    reviewer: str
    outcome: str
    basis: str


class PastCode:
    """The newest findings' code, read once for any number of patterns."""

    def __init__(self, repo: str = "") -> None:
        self.scope = FindingFilter({"repo": repo, "counted": True}).qs
        self.rows = self._read(self.scope.exclude(code="")[:TRIED])

    def _read(self, findings: Any) -> dict[str, _Flagged]:
        rows = findings.values_list(*_COLUMNS)
        return {id: _Flagged(path, code.encode(), *rest) for id, path, code, *rest in rows}

    def trial(
        self, regex: str, paths: Sequence[str], examples: Collection[str] = (), key: str = ""
    ) -> Trial:
        """Try a regex.

        The result also counts the pattern's examples and the findings it reported.
        """
        search, trial = compiled(regex).search, Trial(len(self.rows))
        rows = self.rows | self._read(self.scope.filter(id__in=set(examples) - self.rows.keys()))
        for id, flagged in rows.items():
            matches = bool(search(flagged.code)) and covers(paths, flagged.path)
            trial.missed += id in examples and bool(flagged.code) and not matches
            if matches or id in examples or flagged.reviewer == f"pattern:{key}":
                trial.tally.add(flagged.outcome, flagged.basis)
                trial.ids.append(id)
        return trial


def example_ids(patterns: Sequence[Pattern]) -> dict[int, set[str]]:
    links = Finding.objects.filter(patterns__in=patterns)
    examples: dict[int, set[str]] = {pattern.pk: set() for pattern in patterns}
    for pattern_id, finding_id in links.values_list("patterns", "id"):
        examples[pattern_id].add(finding_id)
    return examples


def histories(patterns: Iterable[Pattern], repo: str = "") -> list[tuple[Pattern, Trial]]:
    """Try each pattern on past findings."""
    listed, past = list(patterns), PastCode(repo)
    examples = example_ids(listed)
    return [(p, past.trial(p.regex, p.paths, examples[p.pk], p.key)) for p in listed]


def patterns_for(place: str, is_file: bool | None = None) -> list[Pattern]:
    return [pattern for pattern in Pattern.objects.all() if concerns(pattern.paths, place, is_file)]


def drafted_pattern(found: Recurring) -> dict[str, Any]:
    """Suggest the values of a new pattern, from a group of similar findings."""
    first = found.findings[0]
    return {
        "id": "-".join(slugify(found.title).split("-")[:5])[:64] or f"pattern-{found.id}",
        "regex": found.regex,
        "message": found.title,
        "fix": next((finding.suggestion for finding in found.findings if finding.suggestion), ""),
        "severity": first.severity,
        "category": first.category,
    }
