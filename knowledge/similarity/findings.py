"""Find past findings that are similar to one finding."""

from collections.abc import Sequence

from knowledge.meaning import nearness
from knowledge.queries.index import owner_tag, parts_of, reading_index
from knowledge.search.filters import tag
from knowledge.search.grouping import features
from knowledge.search.query import Group, Tag, Words
from knowledge.services.reading import from_index
from knowledge.similarity.measure import SIMILAR
from knowledge.similarity.stored import Said, said_in, similarity_of
from reviews.models import Finding
from reviews.queries.findings import all_findings

MAX_SIMILAR_WORDS = 25
# For each result wanted, the word index and the vectors each supply this many candidates.
_CANDIDATES = 4
_USUAL = 40
# A rule's own matches come first, so its rewordings are sought this far down.
_REWORDINGS_AMONG = 60


def similar_findings(finding: Finding, limit: int = 5) -> list[Finding]:
    """List similar findings from every repository in scope, the most similar first."""
    return _similar(finding, limit, [])


def similar_in_its_repository(finding: Finding) -> list[Finding]:
    """Find similar findings in the same repository only, for "Stop comments like this"."""
    return _similar(finding, _REWORDINGS_AMONG, [Tag(owner_tag(finding.repo_id))])


def _similar(finding: Finding, limit: int, filters: Sequence[Tag]) -> list[Finding]:
    own = said_in(all_findings().filter(id=finding.id))
    if not own:
        return []
    among = Group(must=(Tag(tag("kind", "finding")), *filters))
    ids, _ = from_index(lambda: _candidates(own[0], among, _CANDIDATES * limit + 1), list[str]())
    if not (others := said_in(all_findings().filter(id__in=ids).exclude(id=finding.id))):
        return []
    # Boilerplate makes two comments alike only if both have it, so one reviewer's is enough.
    usual = said_in(all_findings().filter(reviewer=finding.reviewer), _USUAL)
    similarity = similarity_of([*own, *others], usual)
    scores = {said.id: similarity.between(0, place) for place, said in enumerate(others, 1)}
    best = sorted((id for id in scores if scores[id] >= SIMILAR), key=lambda id: -scores[id])
    rows = all_findings().in_bulk(best[:limit])
    return [rows[id] for id in best if id in rows]


def _candidates(own: Said, among: Group, each: int) -> list[str]:
    sought = features(own.text)[:MAX_SIMILAR_WORDS]
    if not sought:
        return []
    words = Group(should=tuple(Words(tuple(word.split())) for word in sought))
    keys = reading_index().keys(Group(must=(words, among)), each)
    if near := nearness.to_document(own.key):
        keys += [key for key, _ in near.nearest(each, among)]
    return [parts_of(key).id for key in keys]
