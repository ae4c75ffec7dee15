"""The arithmetic and thresholds for a rule's cost, and for flagging it."""

from collections.abc import Hashable, Iterable
from datetime import timedelta
from math import ceil, floor
from typing import NamedTuple

from reviews.domain.outcomes.rates import Rate

LATEST = 20
"""Only this many of the latest sampled findings count, so that a long clean record cannot hide a
rule that turns bad."""
FEWEST_REQUESTS = 3
"""One author who accepts everything on one pull request is not enough."""
PATIENCE = timedelta(days=14)
"""A finding counts once it has a verdict or is this old. Some teams only ever record acceptance."""


class Hidden(NamedTuple):
    """How many of the folded findings would have been accepted by now, with a 95% interval."""

    value: int
    low: int
    high: int


def hidden_among(folded: int, sample: Rate) -> Hidden:
    low, high = (folded * end for end in sample.clustered_interval or (0, 1))
    return Hidden(round(folded * (sample.value or 0)), floor(low), min(folded, ceil(high)))


def is_costly(accepted_on: Iterable[Hashable]) -> bool:
    """Whether to flag a rule, given the pull request of each accepted finding in the `LATEST`."""
    return len(set(accepted_on)) >= FEWEST_REQUESTS
