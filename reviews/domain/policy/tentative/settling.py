"""Estimate how many more verdicts a tentative suggestion needs to become proven.

The history is extended at its present rates until the rule passes the test that `suggest` uses. As
there, the test is run on the older part of the latest verdicts, and is corrected for the number of
rules that would be tried by then.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence, Set
from math import ceil, floor
from typing import NamedTuple

from reviews.domain.policy.candidates import MIN_SUPPORT
from reviews.domain.policy.suggest import (
    CHANCE,
    MAX_ACCEPTED_SHARE,
    MIN_DECIDED,
    MINED,
    OLDER_SHARE,
    chance_of,
)

# So that 2.9999 counts as 3.
_SLACK = 1e-9


class Trial(NamedTuple):
    """The inputs for testing one rule against chance. Each set holds indexes into the history."""

    size: int
    held: Set[int]
    noise: Set[int]
    """All the compared findings that count as noise, whether or not this rule holds them back."""
    accepted: Set[int]
    rivals: Sequence[int]
    """How many findings each rule of its kind has. One is tried once it has enough."""
    is_strict: bool
    """Whether its accepted findings, and the newer ones, must also be within the limits."""


def verdicts_needed(trial: Trial, at_least: int = 0) -> tuple[int, int] | None:
    """The further verdicts needed on the rule's findings, and on all findings.

    Returns None if no number within the history's limit would be enough.
    """
    sets = trial.held & trial.noise, trial.noise, trial.held & trial.accepted, trial.accepted
    ordered = [sorted(found) for found in sets]
    for own in _steps(at_least):
        more = ceil(own * trial.size / len(trial.held))
        if more > MINED:
            break
        if _passes(trial, ordered, trial.size + more):
            return own, more
    return None


def _steps(start: int) -> Iterator[int]:
    while True:
        yield start
        start += 1 + start // 20


def _passes(trial: Trial, sets: Sequence[Sequence[int]], total: int) -> bool:
    start = max(0, total - MINED)
    cut = start + int((total - start) * OLDER_SHARE)

    def counts(low: int, high: int) -> Iterator[float]:
        to_come = max(0, high - max(low, trial.size)) / trial.size
        return (bisect_left(s, high) - bisect_left(s, low) + len(s) * to_come for s in sets)

    bad, of_bad, good, of_good = counts(start, cut)
    new_bad, _, new_good, _ = counts(cut, total)
    if total < MIN_DECIDED or bad + _SLACK < MIN_SUPPORT or new_bad + _SLACK < 1:
        return False
    if trial.is_strict and (
        good > MAX_ACCEPTED_SHARE * (bad + good)
        or new_good > 2 * MAX_ACCEPTED_SHARE * (new_bad + new_good)
    ):
        return False
    rivals = sum(size * (cut - start) >= MIN_SUPPORT * trial.size for size in trial.rivals)
    # A part of a finding is rounded against the rule.
    table = floor(bad + _SLACK), ceil(of_bad - _SLACK), ceil(good - _SLACK)
    return chance_of(*table, max(table[2], floor(of_good + _SLACK))) * max(1, rivals) <= CHANCE
