"""Turn the top search results into the model's sources, with a limited amount of text from each."""

import re
from collections.abc import Sequence
from dataclasses import replace

from knowledge.asking.quotations import plain
from knowledge.asking.records import Dossier, Passage, Source
from knowledge.models import Decision
from knowledge.queries.results import Result
from knowledge.search.parser import parse
from knowledge.search.query import Group
from knowledge.search.snippets import Highlighter
from reviews.domain.dates import if_dated
from reviews.domain.outcomes.threads import Thread
from reviews.domain.quoting import shortened
from reviews.gateways.scanner import cleaned
from reviews.models import Finding
from reviews.queries.threads import discussions_of

MOST_HITS = 6
SOURCE_BYTES, COMMENT_BYTES, _LEAST_BYTES = 1600, 600, 120
MOST_COMMENTS, MAX_READ_CHARS, _MAX_FACT_CHARS = 8, 20_000, 200
# Quoted lines are removed from a reply, because they are somebody else's words.
_QUOTED_LINE = re.compile(r"^ {0,3}>.*", re.MULTILINE)
_TITLED = "commit", "pull_request", "decision"
_DECIDING = "team member, concluding"


def dossiers_of(results: Sequence[Result], question: str) -> list[Dossier]:
    ids = [result.document.id for result in results if result.document.kind == "finding"]
    findings = Finding.objects.in_bulk(ids)
    threads = discussions_of(findings.values())
    superseded = Decision.objects.filter(sources__in=ids).exclude(superseded_by=None)
    outdated = set(superseded.values_list("sources", flat=True))
    highlighter, dossiers = Highlighter(parse(question) or Group()), []
    for number, result in enumerate(results, 1):
        document = result.document
        if document.kind == "finding" and (finding := findings.get(document.id)):
            passages = _discussion(result, finding, threads.get(finding.id))
            is_superseded = finding.id in outdated
        else:
            passages = [_whole(result)]
            is_superseded = document.facts.get("status") == "superseded"
        source = Source(
            number=number,
            kind=document.kind,
            id=document.id,
            repo=result.repo,
            title=result.title.text,
            url=result.url,
            superseded=is_superseded,
            conclusion=result.conclusion.as_json() if result.conclusion else None,
        )
        repo_id = document.owner if result.repo else None
        dossiers.append(Dossier(source, repo_id, _about(result), _excerpts(passages, highlighter)))
    return dossiers


def _discussion(result: Result, finding: Finding, thread: Thread | None) -> list[Passage]:
    """List a finding's comments in order. A reason that was given outside the thread comes last."""
    remarks = {r.markdown: r for r in (result.conclusion.remarks if result.conclusion else ())}
    first = thread.first if thread else None
    role = "reviewer" if first and not first.is_bot else "automatic reviewer"
    author, at = (first.author, first.created_at) if first else (finding.reviewer, None)
    passages = [Passage(finding.message, role, author, at or if_dated(finding.first_seen))]
    for reply in thread.replies if thread else ():
        role = _DECIDING if remarks.pop(reply.body, None) else "team member"
        text = _QUOTED_LINE.sub("", reply.body)
        passages.append(
            Passage(text, "bot" if reply.is_bot else role, reply.author, reply.created_at)
        )
    return passages + [Passage(r.markdown, _DECIDING, r.author, r.at) for r in remarks.values()]


def _whole(result: Result) -> Passage:
    document = result.document
    author = document.facts.get("author") or ""
    text = _QUOTED_LINE.sub("", document.body) if document.kind == "discussion" else document.body
    if document.kind in _TITLED and not document.title_is_excerpt:
        text = f"{document.title}\n\n{text}"
    # A description has the date of its merge, and a commit's notes have several writers.
    at = if_dated(document.at) if author and document.kind != "pull_request" else None
    is_automatic = document.kind == "trace" or document.facts.get("unread")
    return Passage(text, "bot" if is_automatic else "team member", author, at)


def _about(result: Result) -> dict[str, str]:
    facts, conclusion = result.document.facts, result.conclusion
    request = conclusion.pull_request if conclusion else None
    about = {
        "repository": result.repo,
        "pull_request": request.title if request else "",
        "file": facts.get("path"),
        "outcome": facts.get("outcome") or facts.get("status"),
    }
    return {name: _sendable(text)[:_MAX_FACT_CHARS] for name, text in about.items() if text}


def _sendable(text: str) -> str:
    """Remove secrets and markup from a text, and cut it to length.

    More text is scanned than is kept, so that a secret which the cut would split is still found.
    """
    return plain(cleaned("note", text[: 2 * MAX_READ_CHARS]))[:MAX_READ_CHARS]


def _excerpts(passages: Sequence[Passage], highlighter: Highlighter) -> list[Passage]:
    """Fit a discussion into `SOURCE_BYTES`.

    The first comment gets room first, then the deciding reply, then people's comments that best
    match the question, and then the newest.
    """

    def importance(at: int) -> tuple[bool, bool, bool, int, int]:
        passage = passages[at]
        matches = highlighter.passage(passage.text[:MAX_READ_CHARS]).marks
        return at == 0, passage.role == _DECIDING, passage.role != "bot", len(matches), at

    room, kept = SOURCE_BYTES, {}
    most = max(COMMENT_BYTES, SOURCE_BYTES // len(passages))
    for at in sorted(range(len(passages)), key=importance, reverse=True)[:MOST_COMMENTS]:
        if room >= _LEAST_BYTES and (text := _sendable(passages[at].text)):
            excerpt = _excerpt(text, min(room, most), highlighter)
            kept[at] = replace(passages[at], text=text, excerpt=excerpt)
            room -= len(excerpt.encode())
    return [kept[at] for at in sorted(kept)]


def _excerpt(text: str, room: int, highlighter: Highlighter) -> str:
    """Cut a text to its opening, plus the passage that matches the question if that is later."""
    opening, match = _opening(text, room), highlighter.passage(text)
    is_further = match.marks and match.text.strip("…") not in " ".join(opening.split())
    left = room - len(match.text.encode()) - 1
    if is_further and match.text[0] == "…" and left >= _LEAST_BYTES:
        return f"{_opening(text, left)} {match.text}"
    return opening


def _opening(text: str, room: int) -> str:
    data = text.encode()
    return (
        text
        if len(data) <= room
        else shortened(text, len(data[: room - 3].decode(errors="ignore")))
    )
