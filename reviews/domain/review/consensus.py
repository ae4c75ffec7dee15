"""Merge the findings of several reviewers that describe the same problem."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

from reviews.domain.findings.records import Claim
from reviews.domain.findings.taxonomy import ReviewerKind

SLACK_LINES = 2
# The share of the shorter message's words that must match. Having the same lines and category is
# enough by itself.
MIN_LIKENESS = 0.5
COMPARED = 50
COMPARED_IN_A_GROUP = 100


class Said(Protocol):
    """The fields that `likeness` compares, which claims and stored findings both have."""

    @property
    def line_start(self) -> int | None: ...
    @property
    def line_end(self) -> int | None: ...
    @property
    def category(self) -> str | None: ...
    @property
    def message(self) -> str: ...


def _words(text: str) -> set[str]:
    chinese = map("".join, pairwise(re.findall(r"[\u4e00-\u9fff]", text[:1000])))
    return {*(word[:6] for word in re.findall(r"[a-z_]{4,}", text[:1000].lower())), *chinese}


def likeness(one: Said, other: Said) -> float:
    """How alike two claims in the same file are. 0 means that they are different problems."""
    start, other_start = one.line_start or 0, other.line_start or 0
    end, other_end = one.line_end or start, other.line_end or other_start
    gap = max(start - other_end, other_start - end, 0)
    if gap > SLACK_LINES:
        return 0
    mine, theirs = _words(one.message), _words(other.message)
    shared = len(mine & theirs) / max(1, min(len(mine), len(theirs)))
    is_same_spot = start and not gap and one.category == other.category
    score = shared + MIN_LIKENESS * bool(is_same_spot) + (one.message == other.message)
    return score if score >= MIN_LIKENESS else 0


def merged(claims: Sequence[Claim]) -> list[Claim]:
    """One claim for each problem.

    A hidden claim is never merged, so that it cannot hide a visible one along with it.
    """
    by_file: dict[str, list[list[Claim]]] = defaultdict(list)
    live = (claim for claim in claims if not claim.hidden_because)
    for claim in sorted(live, key=lambda claim: claim.line_start or 0):
        groups = by_file[claim.path]
        scored = [(_fit(claim, group), group) for group in groups[-COMPARED:]]
        score, best = max(scored, key=lambda pair: pair[0], default=(0, []))
        if not score:
            groups.append(best := [])
        best.append(claim)
    hidden = (claim for claim in claims if claim.hidden_because)
    return [*(_one(group) for groups in by_file.values() for group in groups), *hidden]


def _fit(claim: Claim, group: Sequence[Claim]) -> float:
    """How well a claim fits a group.

    Two claims by one reviewer, or by two tools, are separate problems unless they are identical.
    """
    for other in group[:COMPARED_IN_A_GROUP]:
        if (
            other.reviewer == claim.reviewer
            or other.reviewer_kind == claim.reviewer_kind == ReviewerKind.TOOL
        ):
            is_repeat = (other.message, other.line_start) == (claim.message, claim.line_start)
            return 2 * is_repeat
    return likeness(claim, group[0])


def _one(group: Sequence[Claim]) -> Claim:
    """The group's most severe claim, with the other reviewers' names and suggestions added."""
    lead = min(group, key=lambda claim: (-claim.severity.rank, claim.reviewer))
    others = [claim for claim in group if claim.reviewer != lead.reviewer]
    if not others:
        return lead
    advice = {c.suggestion or c.replacement: c.reviewer for c in reversed([lead, *others])}
    advice.pop("", None)
    listed = [f"{name}: {text}" if len(advice) > 1 else text for text, name in advice.items()]
    also = (f"{claim.reviewer} ({claim.severity}): {claim.message}" for claim in others)
    names = {name for claim in group for name in (claim.reviewer, *claim.agreed_by)}
    return lead.model_copy(
        update={
            "suggestion": "\n\n".join(reversed(listed)) if listed != [lead.replacement] else "",
            "details": "\n\n".join(filter(None, [lead.details, *also])),
            "agreed_by": tuple(sorted(names)),
        }
    )
