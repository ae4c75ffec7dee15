"""The past findings that say what one finding says."""

from collections.abc import Sequence

from knowledge.meaning import nearness
from knowledge.queries.index import owner_tag, reading_index
from knowledge.search.filters import tag
from knowledge.search.grouping import features
from knowledge.search.query import Group, Tag, Words
from knowledge.services.reading import from_index
from knowledge.similarity.measure import SIMILAR
from knowledge.similarity.stored import Said, said_in, similarity_of
from reviews.models import Finding
from reviews.queries.findings import all_findings

MAX_SIMILAR_WORDS = 25
# The word index and the vectors each name this many candidates for a finding that is wanted.
_CANDIDATES = 4
_USUAL = 40
# A rule's own matches come first, so its rewordings are sought this far down.
_REWORDINGS_AMONG = 60


def similar_findings(finding: Finding, limit: int = 5) -> list[Finding]:
    """From every repository in scope, the most alike first."""
    return _similar(finding, limit, [])


def similar_in_its_repository(finding: Finding) -> list[Finding]:
    """For "Stop comments like this", whose rule goes into that repository's policy."""
    return _similar(finding, _REWORDINGS_AMONG, [Tag(owner_tag(finding.repo_id))])


def _similar(finding: Finding, limit: int, filters: Sequence[Tag]) -> list[Finding]:
    if not (own := said_in(all_findings().filter(id=finding.id))):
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
    return [key.split(":", 2)[2] for key in keys]
