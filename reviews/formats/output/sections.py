"""Divide a run's findings by who reported them. Each finding is in one section."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from reviews.domain.findings.records import Claim, RunRecord

PATTERNS = "Patterns"


@dataclass
class Section:
    """The findings of one reviewer, or those that the same several reviewers reported."""

    title: str
    kept: list[Claim] = field(default_factory=list)
    held: int = 0
    shared: int = 0
    """Its reviewer's findings that others reported too, and that are in a joint section."""
    has_failed: bool = False

    @property
    def tally(self) -> str:
        total = len(self.kept) + self.held
        sentences = {
            f"{len(self.kept)} of {total} kept.": total,
            f"{self.shared} reported with others.": self.shared,
            "It did not finish; see the warnings.": self.has_failed,
        }
        return " ".join(words for words, holds in sentences.items() if holds) or "No findings."


def by_severity(claims: Sequence[Claim]) -> list[Claim]:
    return sorted(
        claims, key=lambda claim: (-claim.severity.rank, claim.path, claim.line_start or 0)
    )


def sections_of(run: RunRecord, asked: Sequence[str] = ()) -> list[Section]:
    """The run's sections, most severe first. Each reviewer in `asked` gets one, even if empty."""
    sections: dict[tuple[str, ...], Section] = {}
    shared: Counter[str] = Counter()
    for claim in sorted(by_severity(run.claims), key=lambda claim: bool(claim.hidden_because)):
        names = _reporters(claim)
        section = sections.setdefault(names, Section(" and ".join(names)))
        if claim.hidden_because:
            section.held += 1
        else:
            section.kept.append(claim)
        shared.update(names if len(names) > 1 else ())
    for name in asked:
        section = sections.setdefault((name,), Section(name))
        section.has_failed = any(warning.startswith(f"{name}: ") for warning in run.warnings)
    for name in (name for name in shared if (name,) in sections):
        sections[name,].shared = shared[name]
    return list(sections.values())


def _reporters(claim: Claim) -> tuple[str, ...]:
    names = claim.agreed_by or (claim.reviewer,)
    return tuple(sorted({PATTERNS if name.startswith("pattern:") else name for name in names}))
