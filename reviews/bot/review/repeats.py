"""Match a review's claims with earlier findings, so that no comment is posted twice."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

from reviews.bot.models import BotFinding
from reviews.domain.findings.records import Claim
from reviews.domain.findings.repeats import code_of
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.review.consensus import likeness
from reviews.domain.review.situation import Standing

# A finding is compared with this many of its file's, the nearest first.
COMPARED = 50
MODELS = ""
# Scores from here up show that the words agree, and not only the place and the category.
_BY_WORDS = 1.0
_NAME = re.compile(r"`([^`]+)`")


def standing(finding: BotFinding) -> Standing:
    """An earlier finding, in the form that the review engine takes."""
    return Standing(
        id=finding.key,
        path=finding.path,
        line_start=finding.line_start,
        line_end=finding.line_end,
        message=finding.data["message"],
        category=finding.data.get("category"),
    )


def repeats_among(
    claims: Sequence[Claim], earlier: Iterable[BotFinding], news: Mapping[str, Collection[int]]
) -> dict[int, BotFinding]:
    """The earlier finding that each claim repeats, by the claim's index."""
    by_file: dict[tuple[str, str], dict[str, BotFinding]] = defaultdict(dict)
    for old in earlier:
        for finder in finders_of(old.claim):
            by_file[old.path, finder][old.key] = old
    scored: list[tuple[float, int, BotFinding]] = []
    for index, claim in enumerate(claims):
        lists = (by_file[claim.path, finder].items() for finder in sorted(finders_of(claim)))
        others = dict(chain(*lists)).values()
        near = sorted(others, key=lambda old: abs((old.line_start or 0) - (claim.line_start or 0)))
        is_new_code = claim.line_start in news.get(claim.path, ())
        scored += ((_score(claim, old, is_new_code), index, old) for old in near[:COMPARED])
    repeats: dict[int, BotFinding] = {}
    taken: set[str] = set()
    for score, index, old in sorted(scored, key=lambda one: -one[0]):
        # What one review lists twice is two problems, unless the words and the place both agree.
        if score and index not in repeats and (old.key not in taken or score > _BY_WORDS):
            repeats[index] = old
            taken.add(old.key)
    return repeats


def finders_of(claim: Claim) -> set[str]:
    """The name of each pattern that reported the claim, plus `MODELS` if any model did."""
    rules = {name for name in claim.agreed_by if name.startswith("pattern:")}
    is_rule = claim.reviewer_kind == ReviewerKind.TOOL
    by_model = not is_rule or len(rules) < len(claim.agreed_by)
    return rules | ({claim.reviewer} if is_rule else set()) | ({MODELS} if by_model else set())


def _score(claim: Claim, old: BotFinding, is_new_code: bool) -> float:
    """How likely it is that the claim repeats this finding. 0 means a different problem."""
    was = standing(old)
    first, last = claim.line_start or 0, claim.line_end or claim.line_start or 0
    overlaps = bool(was.lines) and first <= was.lines[-1] and was.lines[0] <= last
    is_beside = bool(was.lines) and first - 1 <= was.lines[-1] and was.lines[0] <= last + 1
    before = old.claim
    shared = finders_of(claim) & finders_of(before)
    if MODELS not in shared or (overlaps and len(shared) > 1):
        return _BY_WORDS * overlaps
    is_unchanged = not old.is_edited and old.state != BotFinding.State.FIXED
    is_over = old.state != BotFinding.State.OPEN
    if was.lines and not overlaps and is_new_code and (is_unchanged or is_over):
        # The same mistake in new code is a new finding.
        return 0
    if is_over and was.lines and not is_beside and code_of(claim.code) != code_of(before.code):
        return 0
    if by_words := likeness(claim, was._replace(category=None)):
        return _BY_WORDS + by_words if overlaps or not (first or was.lines) else min(by_words, 0.9)
    if claim.message == was.message:
        return 0.4
    # A model rewords, and miscounts lines. But on edited lines, this may well be another mistake.
    if not (is_unchanged and is_beside):
        return 0
    names = set(_NAME.findall(claim.message)).intersection(_NAME.findall(was.message))
    signs = bool(names) + (claim.category == was.category)
    # A more severe claim needs stronger evidence before it counts as a repeat.
    is_worse = claim.severity.rank > before.severity.rank
    return (signs + overlaps) / 10 if signs > is_worse else 0
