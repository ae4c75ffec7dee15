"""Build what a search result shows: its title, the passage that matched, and the conclusion."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from posixpath import basename
from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from knowledge.models import Decision
from knowledge.queries import conclusions
from knowledge.queries.conclusions import Conclusion, Remark, Source
from knowledge.queries.document import Document, Owners
from knowledge.search.query import Node
from knowledge.search.snippets import Highlighter, Snippet
from reviews.domain.findings.points import hint_in, point_of_reply
from reviews.domain.findings.prose import (
    CODE,
    MAX_READ_CHARS,
    clipped,
    joined,
    sentences_of,
    unmarked,
)
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.titles import below_title, heading_of, point_of
from reviews.models import Finding

MAX_TITLE_CHARS = 300
# The other kinds are not written in Markdown.
_IN_MARKDOWN = "finding", "discussion", "pull_request", "decision", "note"
_REPLIES_READ = 5
# So much of a title tells which sentence it is.
_TELLING_CHARS = 20
_QUOTED = re.compile(r"^[ \t]*+[>#]++ ", re.MULTILINE)


class Quote(NamedTuple):
    """A remark of a conclusion, with its heading and with the query's words highlighted."""

    label: str
    remark: Remark
    words: Snippet


@dataclass(frozen=True)
class Result:
    """One search result, ready to show."""

    document: Document
    repo: str
    title: Snippet
    snippet: Snippet
    reason: Snippet
    """A person's words that decided it, if any did."""
    conclusion: Conclusion | None = None
    quotes: Sequence[Quote] = ()
    """The conclusion's remarks, with the matches marked."""
    context: Snippet = Snippet("")
    """What is worth showing beside the title and the quotes, and repeats neither."""
    by_meaning: bool = False
    """It was found by its meaning alone, so it may have none of the query's words."""

    @property
    def url(self) -> str:
        name, *arguments = self.document.route
        return self.document.address or reverse(name, args=arguments)


def dress(
    documents: Mapping[str, Document], repos: Owners, query: Node, by_meaning: Container[str] = ()
) -> list[Result]:
    """Turn documents into results. `documents` and `by_meaning` use the index's keys."""

    def ids(kind: str) -> list[str]:
        return [document.id for document in documents.values() if document.kind == kind]

    findings = Finding.objects.defer("details").in_bulk(ids("finding"))
    decisions = Decision.objects.filter(pk__in=ids("decision")).select_related("superseded_by")
    concluded = {
        "finding": conclusions.conclusions_of(findings.values()),
        "decision": conclusions.conclusions_of_decisions(decisions),
    }
    places = {key: (one.owner, one.facts.get("pull_request")) for key, one in documents.items()}
    requests = conclusions.requests_named(places.values())
    highlighter, results = Highlighter(query), []
    for key, document in documents.items():
        conclusion = concluded.get(document.kind, {}).get(document.id)
        if request := requests.get(places[key]):
            conclusion = Conclusion("", Source.NOTHING, pull_request=request)
        if document.kind == "finding" and conclusion:
            decisive = [remark.markdown for remark in conclusion.remarks]
            title = title_for(findings[document.id], [*decisive, *document.said[1:]])
        else:
            title = _title(document)
        repo = repos[document.owner].name
        results.append(_result(document, repo, title, conclusion, highlighter, key in by_meaning))
    return results


def title_for(finding: Finding, replies: Sequence[str] = ()) -> str:
    """Choose a finding's title: its main sentence, else a reply's, else its file's name."""
    if point := point_of(finding.message):
        return point
    # A tool's message is its title, however short.
    if finding.reviewer_kind != ReviewerKind.HUMAN and finding.title:
        return finding.title
    if point := next(filter(None, map(point_of_reply, replies[:_REPLIES_READ])), ""):
        return point
    hint = hint_in(finding.message)
    if not finding.path:
        return hint or _("A comment by %(author)s") % {"author": finding.reviewer}
    place = {"file": f"`{basename(finding.path)}`"}
    if hint:
        return _("In %(file)s: %(comment)s") % (place | {"comment": hint})
    if finding.replacement:
        return _("A suggested change to %(file)s") % place
    return _("A comment on %(file)s") % place


def _title(document: Document) -> str:
    if document.kind not in ("discussion", "note") and not document.title_is_excerpt:
        return document.title
    return point_of(document.body) or heading_of(document.body) or document.title


def _result(
    document: Document,
    repo: str,
    heading: str,
    conclusion: Conclusion | None,
    highlighter: Highlighter,
    by_meaning: bool,
) -> Result:
    title = highlighter.whole(clipped(heading, MAX_TITLE_CHARS))
    body = _plain(document.body) if document.kind in _IN_MARKDOWN else document.body
    snippet = highlighter.passage(below_title(body, heading))
    if not title.marks and not snippet.marks:
        other = highlighter.passage(_other_text(document, highlighter))
        snippet = other if other.marks else snippet
    labelled = conclusion.labelled if conclusion else []
    quotes = [Quote(label, said, highlighter.whole(said.text)) for label, said in labelled]

    context = snippet
    if document.kind in _IN_MARKDOWN:
        opening = "" if document.kind == "decision" else next(iter(document.said), document.body)
        context = highlighter.passage(_beside(opening, heading))
        if snippet.marks and not any(s.marks for s in (title, context, *(q.words for q in quotes))):
            context = snippet
    reason = highlighter.whole(document.facts.get("reason") or "")
    snippet = snippet if snippet.text else title
    return Result(document, repo, title, snippet, reason, conclusion, quotes, context, by_meaning)


def _other_text(document: Document, highlighter: Highlighter) -> str:
    """Return the document's secondary text, without the IDs and paths that did not match."""
    names = {document.id, document.facts.get("commit"), *document.paths}
    words = document.also.split()
    return " ".join(word for word in words if word not in names or highlighter.whole(word).marks)


def _plain(markdown: str) -> str:
    """Strip Markdown marks, but keep code and quotations, since they are searched too."""
    lines = _QUOTED.sub("", markdown[:MAX_READ_CHARS]).split("\n")
    return "\n".join(map(unmarked, lines)) + markdown[MAX_READ_CHARS:]


def _beside(markdown: str, title: str) -> str:
    """What a comment says apart from its title, which may have lost its opening or its links."""
    said = [one for one in sentences_of(markdown) if one != CODE]
    start = title.rstrip("…")[:_TELLING_CHARS]
    place = next((n for n, one in enumerate(said) if start in one or title.endswith(one)), None)
    if place is None:
        return joined(said)
    before, after = joined(said[:place]), joined(said[place + 1 :])
    # What only leads up to the title, such as a greeting, is not worth a line.
    return " … ".join(filter(None, [before if point_of(before) else "", after]))
