"""Put the documents that match a query in order."""

from collections import defaultdict

from knowledge.models import Decision
from knowledge.queries.index import key_of, reading_index
from knowledge.search.engine import Found
from knowledge.search.query import Node, sought
from reviews.domain.outcomes.rates import JUDGED
from reviews.models import Comment, Finding, Subject
from reviews.pull_requests.posts import UNNUMBERED

# The best hits by BM25 are put in order again, by what kind of text each is.
RERANKED = 100
_WEIGHTS = {"run": 0.5, "commit": 0.65, "decision": 1.6, "pin": 1.3}
_WITH_A_REASON = 1.1
_SUPERSEDED = 0.5
_UNREAD_POST = 0.5
_DESCRIPTION = 0.8


def ranked(query: Node, depth: int) -> Found:
    """At least the first `depth` hits. With no words to look for, the newest come first."""
    has_words = any(sought(query))
    found = reading_index().search(query, max(RERANKED, depth), newest_first=not has_words)
    if has_words:
        found.hits[:RERANKED] = _reranked(found.hits[:RERANKED])
    return found


def _reranked(hits: list[tuple[str, float]]) -> list[tuple[str, float]]:
    """What people decided and why goes before what a bot said, and raw traces come last."""
    ids = defaultdict(list)
    for key, _ in hits:
        subject, _, id = key.split(":", 2)
        ids[subject].append(id)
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
        subject, _, id = hit[0].split(":", 2)
        weight = of_requests.get(hit[0]) or weights.get((subject, id), _WEIGHTS.get(subject, 1))
        return -hit[1] * weight, hit[0]

    return sorted(hits, key=order)


def _weights_in_requests(keys: list[str]) -> dict[str, float]:
    """By key. People's posts keep their score."""
    weights = {key: _DESCRIPTION for key in keys if "/" not in key}
    if posts := [key.split(":", 2) for key in keys if "/" in key]:
        rows = Comment.objects.filter(
            repo__in={int(owner) for _, owner, _ in posts},
            source_id__in=[id.partition("/")[2] for *_, id in posts],
            unread=True,
        )
        for owner, number, id in rows.values_list("repo", "pull_request", "source_id"):
            weights[key_of(Subject.REQUEST, owner, f"{number or UNNUMBERED}/{id}")] = _UNREAD_POST
    return weights
