"""Run a search. The page, the API, the command, Ask and the MCP tool all call this."""

import logging
import re
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from knowledge.meaning.status import status
from knowledge.models import TEAM
from knowledge.queries.index import owner_tag
from knowledge.queries.results import Result, Results, results_for
from knowledge.queries.spelling import respelled
from knowledge.search.parser import parse, question_in
from knowledge.search.query import NO_DAY, Days, Group, Node, Tag
from knowledge.services.reading import from_index
from knowledge.similarity.findings import MAX_SIMILAR_WORDS as MAX_SIMILAR_WORDS
from knowledge.similarity.findings import similar_findings as similar_findings
from reviews.domain.dates import if_dated
from reviews.domain.errors import UserError
from reviews.domain.outcomes.periods import Period
from reviews.queries.repositories import find_repository

log = logging.getLogger(__name__)

DEFAULT_LIMIT = 20
MAX_DEPTH = 10_000


@dataclass(frozen=True)
class Answer:
    """The response to one search: the results, and what the user should know about them."""

    found: Results
    is_complete: bool = True
    """False while the index is catching up."""
    meant: str = ""
    """The query with its unknown words respelled, if the index has near ones."""

    def as_json(self) -> dict[str, Any]:
        return {
            "count": self.found.count,
            "results": [_as_json(result) for result in self.found.results],
            "facets": {name: dict(counts) for name, counts in self.found.facets},
            "facets_are_lower_bounds": self.found.facets_are_lower_bounds,
            "complete": self.is_complete,
            "meaning": status().as_json(),
            "did_you_mean": self.meant or None,
        }


def search(
    text: str,
    repo: str = "",
    limit: int = DEFAULT_LIMIT,
    offset: int = 0,
    period: Period = Period.ALL,
    spelling: bool = True,
    meaning: bool = True,
) -> Answer:
    """Parse a query and return one page of results, from the repositories in scope."""
    if limit < 1 or offset < 0 or offset + limit > MAX_DEPTH:
        raise UserError(f"A search gives between 1 and {MAX_DEPTH:,} results.")
    scope = _within(repo)
    if period.length:
        scope.append(Days(first=(timezone.now() - period.length).toordinal()))
    query = parse(text)
    if not query:
        return Answer(Results())
    question = question_in(text) if meaning else None
    if question:
        question = question._replace(conditions=(*question.conditions, *scope))

    def read() -> tuple[Results, str]:
        found = results_for(Group(must=(query, *scope)), limit, offset, question)
        return found, respelled(text) if spelling else ""

    (found, meant), is_complete = from_index(read, (Results(), ""))
    return Answer(found, is_complete, meant)


def undated_matches(text: str, repo: str = "") -> int:
    """How many results a search has that any period would hide, because they have no date."""
    if not (query := parse(text)):
        return 0
    return run(Group(must=(query, *_within(repo), Days(NO_DAY, NO_DAY))), 1).found.count


def _within(repo: str) -> list[Node]:
    if not repo:
        return []
    return [Group(should=(Tag(owner_tag(find_repository(repo).pk)), Tag(owner_tag(TEAM))))]


def as_typed(text: str, repo: str = "", limit: int = 6) -> Answer:
    """Search for the suggestions under the search box, treating the last word as a prefix."""
    is_word = re.search(r"(?:^|\s)[A-Za-z]\w+\Z", text) and text.count('"') % 2 == 0
    return search(text + "*" if is_word else text, repo, limit, spelling=False, meaning=False)


def run(query: Node, limit: int, offset: int = 0) -> Answer:
    return Answer(*from_index(lambda: results_for(query, limit, offset), Results()))


def _as_json(result: Result) -> dict[str, Any]:
    document = result.document
    return {
        "kind": document.kind,
        "id": document.id,
        "source_id": None,
        "repo": result.repo,
        "title": result.title.text,
        "snippet": result.snippet.text,
        "snippet_html": result.snippet.html,
        "url": result.url,
        "date": if_dated(document.at),
        **document.facts,
        "conclusion": result.conclusion and result.conclusion.as_json(),
        "by_meaning": result.by_meaning,
    }
