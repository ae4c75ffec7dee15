"""Put the documents that match a query in order."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from knowledge.meaning import nearness
from knowledge.models import Decision
from knowledge.queries.index import IndexInScope, key_of, parts_of, reading_index
from knowledge.search.engine import Found
from knowledge.search.fusion import fused
from knowledge.search.parser import Question
from knowledge.search.query import Group, Keys, Node, sought
from reviews.domain.outcomes.rates import JUDGED
from reviews.models import Comment, Finding, Subject
from reviews.pull_requests.posts import UNNUMBERED

# This many of the best BM25 hits are reranked, with a weight for each kind of document.
RERANKED = 100
NEAREST = 30
# A document is added by meaning only from this closeness, on the scale of `meaning.scale`.
# A nonsense query is seldom this close to anything.
MIN_CLOSENESS = 0.75
_WEIGHTS = {"run": 0.5, "commit": 0.65, "decision": 1.6, "pin": 1.3}
_WITH_A_REASON = 1.03
_SUPERSEDED = 0.5
_UNREAD_POST = 0.5
_DESCRIPTION = 0.8


class Ranking(NamedTuple):
    """The hits of a query, best first."""

    found: Found
    by_meaning: Collection[str] = ()
    """The keys of the hits that have none of the words."""
    is_capped: bool = False
    """More documents are near enough than were added, so a narrower search may add others."""


def ranked(query: Node, depth: int, question: Question | None = None) -> Ranking:
    """Rank at least the first `depth` hits.

    If the query has only filters, the newest come first.
    """
    index, depth = reading_index(), max(RERANKED, depth)
    if not any(sought(query)):
        return Ranking(index.search(query, depth, newest_first=True))
    if question and (near := nearness.to_text(question.text)):
        return _with_meaning(index, query, depth, question, near)
    found = index.search(query, depth)
    found.hits[:RERANKED] = _reranked(found.hits[:RERANKED])
    return Ranking(found)


def _with_meaning(
    index: IndexInScope, query: Node, depth: int, question: Question, near: nearness.Nearness
) -> Ranking:
    """Merge the best matches by words with the nearest documents by meaning, in one order."""
    nearest = near.nearest(NEAREST, Group(must=question.conditions)) if question.is_open else []
    cosines = {key: c for key, c in nearest if near.scale.closeness(c) >= MIN_CLOSENESS}
    added = Keys(tuple(cosines))
    found = index.search(Group(should=(query, added)) if cosines else query, depth)
    bm25 = {key: score for key, score in found.hits[:RERANKED] if key not in cosines}
    if cosines:
        bm25 |= index.search(Group(must=(query, added)), len(cosines)).hits
    cosines |= near.of(bm25.keys() - cosines.keys())
    closeness = {key: near.scale.closeness(cosine) for key, cosine in cosines.items()}
    scores = fused(query, index.size(), bm25, closeness)
    rest = [(key, score) for key, score in found.hits if key not in scores]
    found.hits[:] = _reranked(list(scores.items())) + rest
    return Ranking(found, scores.keys() - bm25.keys(), len(added.texts) == NEAREST)


def _reranked(hits: list[tuple[str, float]]) -> list[tuple[str, float]]:
    """Reorder hits by kind: decisions and people's reasons move up, and commits and traces down."""
    ids = defaultdict(list)
    for key, _ in hits:
        parts = parts_of(key)
        ids[parts.subject].append(parts.id)
    weights: dict[tuple[str, str], float] = {}
    if ids["finding"]:
        explained = Finding.objects.filter(id__in=ids["finding"], basis__in=JUDGED).exclude(
            reason=""
        )
        weights |= {("finding", id): _WITH_A_REASON for (id,) in explained.values_list("id")}
    if ids["decision"]:
        outdated = Decision.objects.filter(id__in=ids["decision"]).exclude(superseded_by=None)
        weights |= {("decision", str(id)): _SUPERSEDED for (id,) in outdated.values_list("id")}
    of_requests = _weights_in_requests([key for key, _ in hits if key.startswith("request:")])

    def order(hit: tuple[str, float]) -> tuple[float, str]:
        key, score = hit
        subject, _repo_id, id = parts_of(key)
        weight = of_requests.get(key) or weights.get((subject, id), _WEIGHTS.get(subject, 1))
        return -score * weight, key

    return sorted(hits, key=order)


def _weights_in_requests(keys: list[str]) -> dict[str, float]:
    """Return lower weights, by key, for descriptions and for bots' unparsed posts."""
    weights = {key: _DESCRIPTION for key in keys if "/" not in key}
    if posts := [parts_of(key) for key in keys if "/" in key]:
        rows = Comment.objects.filter(
            repo__in={post.repo_id for post in posts},
            source_id__in=[post.id.partition("/")[2] for post in posts],
            unread=True,
        )
        for owner, number, id in rows.values_list("repo", "pull_request", "source_id"):
            weights[key_of(Subject.REQUEST, owner, f"{number or UNNUMBERED}/{id}")] = _UNREAD_POST
    return weights
