"""Work out why there are no suggestions, so that the page can say what to do next."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.noise import Sieve
from reviews.domain.policy.schema import NoiseFilter
from reviews.domain.policy.suggest import MAX_ACCEPTED_SHARE, MIN_DECIDED, Past, shown_by
from reviews.domain.policy.tentative.weighing import request_of

NEARLY_ALL = 1 - MAX_ACCEPTED_SHARE
FEW_REQUESTS = 2


class Cause(StrEnum):
    """A reason for having no proven suggestion. The API returns it in `why_empty`."""

    NO_FINDINGS = "no_findings"
    HELD_BACK = "held_back"
    TOO_FEW = "too_few_verdicts"
    ACCEPTED = "mostly_accepted"
    PROTECTED = "protected"
    FEW_REQUESTS = "few_requests"
    SPREAD = "spread_evenly"
    UNPROVEN = "only_tentative"


class Silence(NamedTuple):
    """The reason for having no suggestion, with two counts for the message."""

    cause: Cause
    part: int = 0
    total: int = 0
    """The message says `part` of `total`. What they count depends on the cause."""


def silence(
    history: Sequence[Past], filters: Sequence[NoiseFilter], has_tentative: bool
) -> Silence:
    """Find the reason. `history` may be empty, and the saved or drafted policy is `filters[0]`."""
    shown = history
    for rules in filters:
        shown = shown_by(rules, shown)
    unwanted = [past for past in shown if past.outcome != Outcome.ACCEPTED]
    before = sum(past.outcome != Outcome.ACCEPTED for past in history)
    is_thin = len(shown) < MIN_DECIDED
    is_clean = len(shown) - len(unwanted) >= NEARLY_ALL * len(shown)
    if not has_tentative and before > 2 * len(unwanted):
        return Silence(Cause.HELD_BACK, before - len(unwanted), before)
    if is_thin:
        return Silence(Cause.TOO_FEW, len(shown), MIN_DECIDED)
    if has_tentative:
        return Silence(Cause.UNPROVEN, len(unwanted), len(shown))
    if is_clean:
        return Silence(Cause.ACCEPTED, len(shown) - len(unwanted), len(shown))
    busiest = Counter(map(request_of, unwanted)).most_common(FEW_REQUESTS)
    protected = sum(map(Sieve(filters[0]).protects, (past.facts for past in unwanted)))
    for cause, count in (
        (Cause.FEW_REQUESTS, sum(count for _, count in busiest)),
        (Cause.PROTECTED, protected),
    ):
        if count >= NEARLY_ALL * len(unwanted):
            return Silence(cause, count, len(unwanted))
    return Silence(Cause.SPREAD, len(unwanted), len(shown))
