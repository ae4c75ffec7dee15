"""Group the comments that say the same thing, in a bounded number of comparisons for each."""

from collections.abc import Sequence
from functools import cache
from statistics import fmean

from knowledge.similarity.measure import SAME, SIMILAR, Similarity

# Two groups are compared by this many members of each.
_SPEAKERS = 3
# A group's centre is sought among this many members.
CENTRAL_AMONG = 16


def grouped(similarity: Similarity) -> list[list[int]]:
    """Group the comments, as lists of their indexes. Every comment is in exactly one group.

    The most similar pairs join first. A pair joins its two groups only if the groups are similar on
    average, so a comment that makes two points does not chain two groups together.
    """
    between = cache(similarity.between)
    pairs = [(-score, pair) for pair in similarity.likely_pairs() if (score := between(*pair))]
    group_of = [[place] for place in range(len(similarity))]
    for _, (one, other) in sorted(pair for pair in pairs if -pair[0] >= SAME):
        smaller, larger = sorted((group_of[one], group_of[other]), key=len)
        if smaller is larger:
            continue
        across = (sorted((a, b)) for a in _spread(smaller) for b in _spread(larger))
        if fmean(min(between(*pair), SAME) for pair in across) >= SIMILAR:
            larger += smaller
            for place in smaller:
                group_of[place] = larger
    return [sorted(group) for place, group in enumerate(group_of) if group[0] == place]


def _spread(members: list[int]) -> list[int]:
    return members[:: -(-len(members) // _SPEAKERS)]


def most_central_first(texts: Sequence[str]) -> list[int]:
    """Order the indexes of the first few texts by how much wording each shares with the others."""
    similarity = Similarity(texts[:CENTRAL_AMONG])
    totals = [0.0] * len(similarity)
    for one in range(len(similarity)):
        for other in range(one):
            score = similarity.between(other, one)
            totals[one] += score
            totals[other] += score
    return sorted(range(len(totals)), key=lambda place: -round(totals[place], 6))
