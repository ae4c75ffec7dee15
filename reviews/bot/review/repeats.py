"""Tell which claims of a review only say again what was raised or refused before."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from reviews.bot.models import BotFinding
from reviews.domain.findings.records import Claim
from reviews.domain.findings.repeats import code_of
from reviews.domain.findings.taxonomy import ReviewerKind, Severity
from reviews.domain.review.consensus import likeness
from reviews.domain.review.situation import Standing
from reviews.models import Finding

# A finding is compared with this many of its file's, the nearest first.
COMPARED = 50
# Scores from here up show that the words agree, and not only the place and the category.
_BY_WORDS = 1.0
_NAME = re.compile(r"`([^`]+)`")


def standing(finding: BotFinding) -> Standing:
    where = finding.path, finding.line_start, finding.line_end
    return Standing(finding.key, *where, finding.data["message"], finding.data.get("category"))


def repeats_among(
    claims: Sequence[Claim], earlier: Iterable[BotFinding], news: Mapping[str, Collection[int]]
) -> dict[int, BotFinding]:
    """The earlier finding that each claim repeats, by the claim's index."""
    by_file: dict[tuple[str, str], list[BotFinding]] = defaultdict(list)
    for old in earlier:
        by_file[old.path, _rule_of(old.claim)].append(old)
    scored: list[tuple[float, int, BotFinding]] = []
    for index, claim in enumerate(claims):
        others = by_file[claim.path, _rule_of(claim)]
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


def _rule_of(claim: Claim) -> str:
    return claim.reviewer if claim.reviewer_kind == ReviewerKind.TOOL else ""


def _score(claim: Claim, old: BotFinding, is_new_code: bool) -> float:
    """0 when the claim is about another problem."""
    was = standing(old)
    first, last = claim.line_start or 0, claim.line_end or claim.line_start or 0
    overlaps = bool(was.lines) and first <= was.lines[-1] and was.lines[0] <= last
    if _rule_of(claim):
        return _BY_WORDS * overlaps
    is_unchanged = not old.is_edited and old.state != BotFinding.State.FIXED
    if is_new_code and was.lines and not overlaps and is_unchanged:
        # The same mistake, made once more.
        return 0
    if by_words := likeness(claim, was._replace(category=None)):
        return _BY_WORDS + by_words if overlaps or not (first or was.lines) else min(by_words, 0.9)
    if claim.message == was.message:
        return 0.4
    # A model rewords, and miscounts lines. But on edited lines, this may well be another mistake.
    is_beside = bool(was.lines) and first - 1 <= was.lines[-1] and was.lines[0] <= last + 1
    if not (is_unchanged and is_beside):
        return 0
    names = set(_NAME.findall(claim.message)).intersection(_NAME.findall(was.message))
    signs = bool(names) + (claim.category == was.category)
    # It takes more to hide a finding behind a milder one.
    is_worse = claim.severity.rank > Severity(old.data.get("severity", Severity.UNKNOWN)).rank
    return (signs + overlaps) / 10 if signs > is_worse else 0


def refusal_of(claim: Claim, refusals: Iterable[Finding]) -> Finding | None:
    """A finding that said the same of the same code in the same file, and was turned down."""
    if not (code := code_of(claim.code)):
        return None
    here = claim.path, claim.line_start, claim.line_end
    for one in refusals:
        is_same_code = one.path == claim.path and code_of(one.code) == code
        if is_same_code and likeness(claim, Standing(one.id, *here, one.message)):
            return one
    return None
