"""Set up `Similarity` for stored findings, with whatever vectors they have. It embeds nothing."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Left

from knowledge.meaning import nearness
from knowledge.meaning.status import status
from knowledge.meaning.texts import text_of
from knowledge.queries import documents
from knowledge.queries.document import Document
from knowledge.queries.index import key_of
from knowledge.search.grouping import features
from knowledge.similarity.boilerplate import Boilerplate
from knowledge.similarity.measure import Meaning, Similarity
from knowledge.similarity.threads import Thread
from knowledge.similarity.words import MAX_CHARS
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.models import Finding, Subject
from reviews.models.bulk import chunks
from reviews.scoping import current


class Said(NamedTuple):
    """The fields of a finding that are needed to compare it with others."""

    id: str
    repo_id: int
    reviewer: str
    reviewer_kind: str
    rule: str
    text: str

    @property
    def key(self) -> str:
        return key_of(Subject.FINDING, self.repo_id, self.id)


def said_in(findings: QuerySet[Finding], limit: int | None = None) -> list[Said]:
    rows = findings.annotate(text=Left("message", MAX_CHARS)).values_list(*Said._fields)
    return [Said._make(row) for row in rows[:limit]]


def similarity_of(findings: Sequence[Said], usual: Sequence[Said] = ()) -> Similarity:
    """Prepare to compare these findings, with bots' boilerplate removed.

    Boilerplate is learned from the findings themselves. If they were picked for being similar,
    their shared point would look like boilerplate, so pass ordinary findings as `usual`.
    """
    by_bots = (said for said in usual or findings if said.reviewer_kind != ReviewerKind.HUMAN)
    boilerplate = Boilerplate((said.reviewer, said.text) for said in by_bots)
    texts = [boilerplate.removed_from(said.text, said.reviewer) for said in findings]
    return Similarity(texts, _meaning(findings, texts))


def _meaning(findings: Sequence[Said], texts: Sequence[str]) -> Meaning | None:
    found = nearness.vectors_of([said.key for said in findings])
    if not (found and (scale := nearness.scale())):
        return None
    places = {said.id: place for place, said in enumerate(findings) if said.key in found}
    threads = {
        places[document.id]: _thread(document, texts[places[document.id]])
        for ids in chunks(places)
        for document in documents.findings({}, ids)
    }
    from knowledge.similarity.vectors import Vectors

    by_place = {place: found[findings[place].key] for place in sorted(threads)}
    return Meaning(Vectors(by_place, scale), threads) if threads else None


def _thread(document: Document, comment: str) -> Thread:
    own, path = {*features(comment)}, {*features(" ".join(document.paths))}
    return Thread(len(own), path, {*features(text_of(document))} - own - path)


@current.everything()
def vectors_version() -> Hashable:
    """For a cache's key. It changes when vectors arrive, and when meaning is switched off."""
    return status()
