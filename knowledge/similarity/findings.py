"""The past findings that say what one finding says."""

from knowledge.queries.index import reading_index
from knowledge.search.filters import tag
from knowledge.search.grouping import features, is_akin
from knowledge.search.query import Group, Tag, Words
from knowledge.services.reading import from_index
from reviews.models import Finding
from reviews.queries.findings import all_findings

MAX_SIMILAR_WORDS = 25


def similar_findings(finding: Finding, limit: int = 5) -> list[Finding]:
    """Search finds the candidates, and only those that share much of its wording stay."""
    if not (own := features(finding.message)):
        return []
    words = Group(should=tuple(Words(tuple(word.split())) for word in own[:MAX_SIMILAR_WORDS]))
    query = Group(must=(words, Tag(tag("kind", "finding"))))
    hits, _ = from_index(lambda: reading_index().search(query, 3 * limit).hits, [])
    ids = [id for key, _ in hits if (id := key.split(":", 2)[2]) != finding.id]
    rows = all_findings().in_bulk(ids)
    return [rows[id] for id in ids if id in rows and is_akin(own, features(rows[id].message))][
        :limit
    ]
