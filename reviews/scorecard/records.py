"""What a scorecard holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reviews.scorecard.costs import Cost
from reviews.scorecard.reading import Window
from reviews.scorecard.slices import Share, Slice
from reviews.scorecard.weighing import Pair, Result
from reviews.spot_checks.results import Checked


@dataclass(frozen=True)
class Entry:
    """One reviewer's findings on the scorecard: all of them, and those on shared pull requests."""

    reviewer: str
    own: Slice
    """All its findings in the selection."""
    rivals: Sequence[str] = ()
    """The other compared reviewers. Empty if it is not compared."""
    shared_requests: int = 0
    """The pull requests with findings that both it and one of its rivals reviewed."""

    @cached_property
    def findings(self) -> Slice:
        """Its findings on shared pull requests or, if it shares none, all its findings."""
        return self.own.shared_with(self.rivals) if self.shared_requests else self.own

    @property
    def requests(self) -> int:
        return self.shared_requests or len(self.own.requests)

    @cached_property
    def alone(self) -> Slice | None:
        """What it found on the shared pull requests, and none of its rivals did."""
        return self.findings.missed_by(self.rivals) if self.shared_requests else None


@dataclass(frozen=True)
class Scorecard:
    """The finished comparison, from which the page, the exports and the JSON are all made."""

    window: Window
    findings: Slice
    entries: Sequence[Entry]
    """Every AI reviewer in the selection. The compared ones come first."""
    compared: Sequence[Entry]
    pairs: Sequence[Pair]
    """The pairs that share the most pull requests come first."""
    costs: Sequence[Cost]
    checked: Mapping[str, Checked]
    """The newest spot check of each reviewer that has one for this view."""
    absent: Sequence[str] = ()
    """Reviewers that were asked for, and have no findings in the selection."""
    conclusions: Sequence[str] = ()

    @property
    def better(self) -> str | None:
        """The reviewer that is clearly ahead of each of the others that are compared."""
        wins = [pair.first.reviewer for pair in self.pairs if pair.result == Result.AHEAD]
        return next((name for name in wins if wins.count(name) == len(self.compared) - 1), None)

    @cached_property
    def is_of_pull_requests(self) -> bool:
        return all(one.is_pull_request for one in self.findings.findings)

    def as_json(self) -> dict[str, Any]:
        return {
            "reviewers": [self._row(entry) for entry in self.entries],
            "better": self.better,
            "conclusions": list(self.conclusions),
            "pairs": [_pair(pair) for pair in self.pairs],
            "evidence": "code" if self.findings.by_code else "all",
            "findings": len(self.findings),
            "truncated": self.window.cut_at is not None,
        }

    def _row(self, entry: Entry) -> dict[str, Any]:
        alone = entry.alone
        return {
            "reviewer": entry.reviewer,
            "on_shared_requests": bool(entry.shared_requests),
            **_figures(entry.findings, entry.requests),
            "found_alone": None if alone is None else len(alone),
            "found_alone_accepted": None if alone is None else len(alone.accepted),
            "overall": _figures(entry.own, len(entry.own.requests)),
            "spot_check": (check := self.checked.get(entry.reviewer)) and _checked(check),
            "costs": [c.as_json() for c in self.costs if c.price.reviewer == entry.reviewer],
        }


def _figures(findings: Slice, requests: int) -> dict[str, Any]:
    return {
        "findings": len(findings),
        "pull_requests": requests,
        "accepted": len(findings.accepted),
        "decided": len(findings.decided),
        "judged": len(findings.false_positives.whole),
        **_rate("acceptance_rate", findings.acceptance),
        **_rate("false_positive_rate", findings.false_positives),
        "serious_accepted": len(findings.serious.accepted),
        "by_basis": {basis: len(some) for basis, some in findings.by_evidence.items()},
    }


def _rate(name: str, share: Share) -> dict[str, Any]:
    rate = share.rate
    return {name: rate.value, f"{name}_interval": rate.clustered_interval}


def _checked(check: Checked) -> dict[str, Any]:
    row: dict[str, Any] = {"answered": check.answered}
    for name, found in ("acceptance", check.acceptance), ("false_positive", check.false_positives):
        row[f"{name}_rate"] = found and found.value
        row[f"{name}_rate_interval"] = found and (found.low, found.high)
    return row


def _pair(pair: Pair) -> dict[str, Any]:
    gap = pair.gap
    return {
        "reviewers": [side.reviewer for side in pair.sides],
        "pull_requests": pair.requests,
        "acceptance_rates": [side.findings.acceptance.rate.value for side in pair.sides],
        "difference": gap and gap.value,
        "difference_interval": gap and (gap.low, gap.high),
        "more_pull_requests": gap and gap.more_requests,
        "result": pair.result,
    }
