"""Predict which findings a reviewer's own config keys would drop, for the back-test."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from reviews.domain.findings.taxonomy import Severity
from reviews.domain.findings.threads import Placement
from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.schema import AlwaysKeep, NoiseFilter
from reviews.formats.targets.names import target_of
from reviews.formats.targets.pr_agent import SCORES
from reviews.formats.targets.translate import EXCLUDING, excluded, exported_matcher

__all__ = ["Dropping", "Posted", "dropping", "target_of"]

_NOTHING_KEPT = AlwaysKeep.model_construct()
_UNDER = {floor: {s for s in Severity if 0 < s.rank < floor.rank} for floor in Severity}
_IMPORTANCE = re.compile(r"importance:? ([0-9]{1,2})")


class Posted(NamedTuple):
    """A finding, with what tells how its reviewer posted it."""

    facts: Facts
    placement: str
    severity_stated: str
    commit: str


Dropping = Callable[[Sequence[Posted]], list[bool]]


def dropping(target: str, rules: NoiseFilter) -> Dropping:
    """Make a function that says which findings the target's keys would drop under these rules.

    If the rules have a comment limit, pass the function all of that reviewer's findings in a
    repository at once. If the team's or the vendor's own value is stricter than ours, it drops at
    least these findings too.
    """
    is_excluded = exported_matcher(excluded(rules, target) if target in EXCLUDING else [])
    is_below, is_capped = _LIMITS.get(target, (None, None))
    floor, most = rules.min_severity, rules.max_comments_per_pr

    def dropped(found: Sequence[Posted]) -> list[bool]:
        result = [is_excluded(posted.facts.path) for posted in found]
        if is_below and floor:
            result = [
                is_gone or is_below(floor, posted)
                for is_gone, posted in zip(result, found, strict=True)
            ]
        if is_capped and most is not None:
            # A limit applies to each review, and only the commit tells a pull request's reviews
            # apart.
            left = [n for n, p in enumerate(found) if not result[n] and p.commit and is_capped(p)]
            for index, reason in zip(left, _beyond(most, [found[n] for n in left]), strict=True):
                result[index] = bool(reason)
        return result

    return dropped


def _beyond(most: int, found: Sequence[Posted]) -> list[str]:
    """Apply a comment limit to each review, assuming that the vendor keeps the most severe."""
    cap = NoiseFilter(max_comments_per_pr=most, always_keep=_NOTHING_KEPT)
    return Sieve(cap).reasons(
        [p.facts._replace(change=f"{p.facts.change} {p.commit} {p.facts.reviewer}") for p in found]
    )


def _is_below_threshold(floor: Severity, posted: Posted) -> bool:
    return posted.facts.severity in _UNDER[floor] and _is_inline(posted)


def _is_inline(posted: Posted) -> bool:
    return posted.placement == Placement.INLINE


def _is_below_score(floor: Severity, posted: Posted) -> bool:
    """Whether PR-Agent's score threshold would drop this finding.

    Only /improve gives scores. Its table says "Low" for any under 7, and "Medium" may be 8.
    """
    if score := _IMPORTANCE.fullmatch(posted.severity_stated):
        return int(score[1]) < SCORES.get(floor, 0)
    return floor in SCORES and (posted.severity_stated, posted.placement) == ("Low", Placement.BODY)


_LIMITS = {
    "gemini": (_is_below_threshold, _is_inline),
    # Its cap is for /review alone, and even there is only a number in the prompt.
    "pr-agent": (_is_below_score, None),
}
"""Which findings are under a target's minimum severity, and which count towards its cap."""
