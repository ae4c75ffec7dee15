"""One search, for the page, the API and the command."""

import logging
import re
from dataclasses import dataclass, replace
from typing import Any

from django.db import DatabaseError
from django.utils import timezone

from knowledge.models import TEAM
from knowledge.queries.index import indexed_position, owner_tag
from knowledge.queries.results import Result, Results, results_for
from knowledge.queries.spelling import respelled
from knowledge.search.filters import tag
from knowledge.search.grouping import features, is_akin
from knowledge.search.parser import parse
from knowledge.search.query import NO_DAY, Days, Group, Node, Tag, Words
from knowledge.services import indexing
from reviews.domain.dates import if_dated
from reviews.domain.errors import UserError
from reviews.domain.outcomes.periods import Period
from reviews.models import Finding
from reviews.queries.findings import all_findings
from reviews.queries.repositories import find_repository

log = logging.getLogger(__name__)

DEFAULT_LIMIT = 20
MAX_DEPTH = 10_000
MAX_SIMILAR_WORDS = 25


@dataclass(frozen=True)
class Answer:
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
            "complete": self.is_complete,
            "did_you_mean": self.meant or None,
        }


def search(
    text: str,
    repo: str = "",
    limit: int = DEFAULT_LIMIT,
    offset: int = 0,
    period: Period = Period.ALL,
    spelling: bool = True,
) -> Answer:
    if limit < 1 or offset < 0 or offset + limit > MAX_DEPTH:
        raise UserError(f"A search gives between 1 and {MAX_DEPTH:,} results.")
    scope = _within(repo)
    if period.length:
        scope.append(Days(first=(timezone.now() - period.length).toordinal()))
    query = parse(text)
    if not query:
        return Answer(Results())
    answer = run(Group(must=(query, *scope)), limit, offset)
    return replace(answer, meant=respelled(text)) if spelling and indexed_position() else answer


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
    """The last word may be unfinished."""
    is_word = re.search(r"(?:^|\s)[A-Za-z]\w+\Z", text) and text.count('"') % 2 == 0
    return search(text + "*" if is_word else text, repo, limit, spelling=False)


def similar_findings(finding: Finding, limit: int = 5) -> list[Finding]:
    """Search finds the candidates, and only those that share much of its wording stay."""
    own = features(finding.message)
    words = Group(should=tuple(Words(tuple(word.split())) for word in own[:MAX_SIMILAR_WORDS]))
    if not own:
        return []
    found = run(Group(must=(words, Tag(tag("kind", "finding")))), 3 * limit).found.results
    ids = [result.document.id for result in found if result.document.id != finding.id]
    rows = all_findings().in_bulk(ids)
    return [rows[id] for id in ids if id in rows and is_akin(own, features(rows[id].message))][
        :limit
    ]


def run(query: Node, limit: int, offset: int = 0) -> Answer:
    try:
        return _attempt(query, limit, offset)
    except (UserError, DatabaseError):
        raise
    except Exception as error:
        if not indexing.is_damaged():
            raise
        log.warning("The search index cannot be read (%s); building it again.", error)
        indexing.discard()
        return _attempt(query, limit, offset)


def _attempt(query: Node, limit: int, offset: int) -> Answer:
    is_current = indexing.freshen()
    found = results_for(query, limit, offset) if indexed_position() else Results()
    return Answer(found, is_current)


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
    }
