"""Run a parsed query against the index, and dress its hits from the database."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.urls import reverse

from knowledge.models import Decision
from knowledge.queries.documents import BY_OWN_ID, Document, owners
from knowledge.queries.index import FACETS, key_of, reading_index
from knowledge.search.engine import Found
from knowledge.search.query import Node, sought
from knowledge.search.snippets import Highlighter, Snippet
from reviews.domain.findings.titles import below_title
from reviews.domain.outcomes.rates import JUDGED
from reviews.models import Comment, Finding, Repository, Subject
from reviews.pull_requests.posts import UNNUMBERED

# The best hits by BM25 are put in order again, by what kind of text each is.
RERANKED = 100
_WEIGHTS = {"run": 0.5, "commit": 0.65, "decision": 1.6, "pin": 1.3}
_WITH_A_REASON = 1.1
_SUPERSEDED = 0.5
_UNREAD_POST = 0.5
_DESCRIPTION = 0.8


@dataclass(frozen=True)
class Result:
    document: Document
    repo: str
    title: Snippet
    snippet: Snippet
    reason: Snippet
    """A person's words that decided it, if any did."""

    @property
    def url(self) -> str:
        name, *arguments = self.document.route
        return self.document.address or reverse(name, args=arguments)


@dataclass(frozen=True)
class Results:
    count: int = 0
    results: Sequence[Result] = ()
    facets: Sequence[tuple[str, list[tuple[str, int]]]] = ()


def results_for(query: Node, limit: int, offset: int = 0) -> Results:
    has_words = any(sought(query))
    found = reading_index().search(query, max(RERANKED, offset + limit), newest_first=not has_words)
    hits = found.hits
    if has_words:
        hits[:RERANKED] = _reranked(hits[:RERANKED])
    keys = [key for key, _ in hits[offset : offset + limit]]
    return Results(sum(found.facets.values()), _dressed(keys, query), _facets(found))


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


def _dressed(keys: list[str], query: Node) -> list[Result]:
    parts = [key.split(":", 2) for key in keys]
    repos = owners({int(owner) for _, owner, _ in parts})
    loaded = {
        key_of(subject, document.owner, document.id): document
        for subject, load in BY_OWN_ID.items()
        if (ids := [id for of, _, id in parts if of == subject])
        for document in load(repos, ids)
        if document.owner in repos
    }
    highlighter = Highlighter(query)
    documents = (loaded[key] for key in keys if key in loaded)
    return [_result(document, repos[document.owner], highlighter) for document in documents]


def _result(document: Document, repo: Repository, highlighter: Highlighter) -> Result:
    body = below_title(document.body, document.title)
    title, snippet = highlighter.whole(document.title[:300]), highlighter.passage(body)
    if not title.marks and not snippet.marks:
        other = highlighter.passage(document.also)
        snippet = other if other.marks else snippet
    reason = highlighter.whole(document.facts.get("reason") or "")
    return Result(document, repo.name, title, snippet if snippet.text else title, reason)


def _facets(found: Found) -> list[tuple[str, list[tuple[str, int]]]]:
    totals: dict[str, Counter[str]] = {name: Counter() for name in FACETS}
    for combined, count in sorted(found.facets.items()):
        for name, value in zip(FACETS, combined.split("|"), strict=True):
            totals[name][value] += count
    totals["repo"] = Counter(dict(sorted(found.repos.items())))
    listed = (
        (name, [pair for pair in totals[name].most_common() if pair[0]])
        for name in (FACETS[0], "repo", *FACETS[1:])
    )
    return [(name, counts) for name, counts in listed if counts]
