"""Run a parsed query against the index, and load its results from the database."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass

from knowledge.queries.documents import BY_OWN_ID, owners
from knowledge.queries.hits import Result as Result
from knowledge.queries.hits import dress
from knowledge.queries.index import FACETS, key_of, parts_of
from knowledge.queries.ranking import RERANKED as RERANKED
from knowledge.queries.ranking import ranked
from knowledge.search.engine import Found
from knowledge.search.parser import Question
from knowledge.search.query import Node


@dataclass(frozen=True)
class Results:
    """One page of search results, with the total count and the facets' counts."""

    count: int = 0
    results: Sequence[Result] = ()
    facets: Sequence[tuple[str, list[tuple[str, int]]]] = ()
    facets_are_lower_bounds: bool = False
    """Only the nearest in meaning were added, and choosing a facet makes room for others."""


def results_for(
    query: Node, limit: int, offset: int = 0, question: Question | None = None
) -> Results:
    """Get one page of results. With a `question`, search by meaning is used too, if it is on."""
    found, by_meaning, is_capped = ranked(query, offset + limit, question)
    keys = [key for key, _ in found.hits[offset : offset + limit]]
    results = _dressed(keys, query, by_meaning)
    return Results(sum(found.facets.values()), results, _facets(found), is_capped)


def _dressed(keys: list[str], query: Node, by_meaning: Container[str] = ()) -> list[Result]:
    parts = [parts_of(key) for key in keys]
    repos = owners({part.repo_id for part in parts})
    loaded = {
        key_of(subject, document.owner, document.id): document
        for subject, load in BY_OWN_ID.items()
        if (ids := [part.id for part in parts if part.subject == subject])
        for document in load(repos, ids)
        if document.owner in repos
    }
    return dress({key: loaded[key] for key in keys if key in loaded}, repos, query, by_meaning)


def _facets(found: Found) -> list[tuple[str, list[tuple[str, int]]]]:
    totals: dict[str, Counter[str]] = {name: Counter() for name in FACETS}
    for combined, count in sorted(found.facets.items()):
        for name, value in zip(FACETS, combined.split("|"), strict=True):
            totals[name][value] += count
    totals["repo"] = Counter(dict(sorted(found.repos.items())))
    listed = (
        (name, [(value, count) for value, count in totals[name].most_common() if value])
        for name in (FACETS[0], "repo", *FACETS[1:])
    )
    return [(name, counts) for name, counts in listed if counts]
