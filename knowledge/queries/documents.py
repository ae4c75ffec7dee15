"""Load each kind of searchable thing from the database as `Document`s.

The same loaders feed the index and fill in search results.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, cast

from django.db.models import QuerySet

from knowledge.models import TEAM, Decision, Pattern, Pin
from knowledge.queries import conversations
from knowledge.queries.document import Document as Document
from knowledge.queries.document import Loader, Owners
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.findings.titles import title_of
from reviews.domain.outcomes.rates import JUDGED
from reviews.models import Commit, Finding, Note, Repository, Run, Subject
from reviews.models.bulk import chunks

MAX_TRACE_CHARS = 4_000_000
TRACES_AT_ONCE = 20
_FINDING_COLUMNS = (
    *("id", "repo_id", "source_id", "first_seen", "commit", "path", "line_start", "code", "rule"),
    *("message", "suggestion", "category", "severity", "reviewer", "outcome", "basis", "reason"),
)


def _narrowed(rows: QuerySet[Any], column: str, ids: Sequence[str] | None) -> QuerySet[Any]:
    return rows if ids is None else rows.filter(**{f"{column}__in": ids})


def commits(repos: Owners, shas: Sequence[str] | None) -> Iterator[Document]:
    columns = "sha", "subject", "body", "committed_at", "author", "author_email", "files"
    found = _narrowed(Commit.objects.filter(repo__in=repos), "sha", shas)
    rows = found.values_list("repo", *columns, "review_status")
    for owner, sha, subject, body, at, author, email, files, status in rows.iterator():
        yield Document(
            kind="commit",
            owner=owner,
            id=sha,
            title=subject,
            body=body,
            at=at,
            route=("commit", repos[owner].name, sha),
            also=f"{sha} {author} {' '.join(files[:20])}",
            paths=files,
            tags=[("author", f"{author} {email}"), ("status", status)],
            facts={"author": author, "review_status": status or None},
        )


def notes(repos: Owners, shas: Sequence[str] | None) -> Iterator[Document]:
    rows = _narrowed(Note.objects.filter(repo__in=repos), "sha", shas)
    noted = Commit.objects.filter(repo__in=repos, sha__in=shas or rows.values("sha"))
    dated = dict(noted.values_list("sha", "committed_at"))
    by_commit = defaultdict(list)
    columns = "repo_id", "sha", "body", "author", "path", "created_at"
    for note in rows.order_by("id").values_list(*columns, named=True).iterator():
        by_commit[note.repo_id, note.sha].append(note)
    for (owner, sha), entries in by_commit.items():
        body = "\n".join(note.body for note in entries)
        yield Document(
            kind="discussion",
            owner=owner,
            id=sha,
            title=title_of(body) or sha,
            body=body,
            at=entries[0].created_at or dated.get(sha, repos[owner].created_at),
            route=("commit", repos[owner].name, sha),
            paths=[note.path for note in entries if note.path],
            tags=[("author", note.author) for note in entries],
        )


def findings(repos: Owners, ids: Sequence[str] | None) -> Iterator[Document]:
    # Loading the rules for replies would slow a search, which has nothing to index.
    from reviews.queries.threads import discussions_of

    # Plain rows load several times faster than models, and every imported finding passes here.
    rows = Finding.objects.values_list(*_FINDING_COLUMNS, named=True)
    # Given both conditions, SQLite would scan the repositories.
    rows = rows.filter(repo__in=repos) if ids is None else rows.filter(id__in=ids)
    for some in chunks(rows.iterator()):
        threads = discussions_of(cast(list[Finding], some))
        for finding in some:
            thread = threads.get(finding.id)
            yield _finding(finding, thread.replies if thread else ())


def _finding(finding: Any, replies: Sequence[CommentRecord]) -> Document:
    """Make one document of a finding and its replies.

    Bots' replies are searched, but are not part of the body.
    """
    facts = {
        "category": finding.category,
        "severity": finding.severity,
        "outcome": finding.outcome,
        "reviewer": finding.reviewer,
    }
    tags = [*facts.items(), ("author", finding.reviewer)]
    about = [finding.id, finding.commit, finding.path, finding.rule, finding.code[:1000]]
    said = []
    for reply in replies:
        tags.append(("author", reply.author))
        if reply.is_bot:
            about.append(reply.body[:500])
        else:
            said.append(reply.body)
    tags.append(("kind", "discussion" if replies else ""))
    reason = finding.reason if finding.basis in JUDGED else ""
    if not said or not any(reason in text for text in said):
        said.append(reason)
    is_anchored = finding.path and finding.line_start
    return Document(
        kind="finding",
        owner=finding.repo_id,
        id=finding.id,
        title=title_of(finding.message),
        body="\n".join([finding.message, finding.suggestion, *said]),
        at=finding.first_seen,
        route=("finding", finding.id),
        also=" ".join(about),
        title_is_excerpt=not finding.message.startswith(("**", "#")),
        said=[finding.message, *said],
        paths=[finding.path] if finding.path else [],
        tags=tags,
        facts=facts
        | {
            "source_id": finding.source_id or None,
            "path": f"{finding.path}:{finding.line_start}" if is_anchored else finding.path or None,
            "commit": finding.commit or None,
            "basis": finding.basis or None,
            "reason": reason or None,
        },
    )


def traces(repos: Owners, ids: Sequence[str] | None) -> Iterator[Document]:
    runs = Run.objects.filter(repo__in=repos) if ids is None else Run.objects.filter(id__in=ids)
    for run in runs.prefetch_related("events").iterator(TRACES_AT_ONCE):
        steps = [(event.subject, event.body, event.result) for event in run.events.all()]
        texts = [run.summary, *run.warnings, *(text for _, *said in steps for text in said)]
        lines = (line for text in texts for line in text.split("\n") if line)
        if steps or run.warnings:
            yield Document(
                kind="trace",
                owner=run.repo_id,
                id=run.id,
                title=" · ".join(filter(None, [run.tool, run.model, run.branch, run.commit[:10]])),
                body=_opening(lines),
                at=run.seen_at,
                route=("run", run.id),
                also=f"{run.commit} {run.key}",
                paths=sorted(
                    {path for subject, *_ in steps for path in subject.split(",") if path}
                ),
                tags=[("reviewer", run.reviewer or run.tool), ("status", run.status)],
            )


def _opening(lines: Iterable[str]) -> str:
    """Join a trace's distinct lines, up to a limit. Prompts repeat most lines at every step."""
    kept: dict[str, None] = {}
    size = 0
    for line in lines:
        if line not in kept:
            kept[line] = None
            if (size := size + len(line) + 1) > MAX_TRACE_CHARS:
                break
    return "\n".join(kept)[:MAX_TRACE_CHARS]


def decisions(repos: Owners, ids: Sequence[str] | None) -> Iterator[Document]:
    for decision in _narrowed(Decision.objects.filter(repo__in=repos), "id", ids):
        yield Document(
            kind="decision",
            owner=decision.repo_id,
            id=str(decision.pk),
            title=decision.title,
            body=decision.reason,
            at=decision.created_at,
            route=("decision", str(decision.pk)),
            also=" ".join(decision.paths),
            paths=decision.paths,
            tags=[("author", decision.author), ("status", decision.status)],
            facts={"author": decision.author, "status": decision.status},
        )


def pins(repos: Owners, ids: Sequence[str] | None) -> Iterator[Document]:
    for pin in _narrowed(Pin.objects.filter(repo__in=repos), "id", ids):
        yield Document(
            kind="note",
            owner=pin.repo_id,
            id=str(pin.pk),
            title=title_of(pin.text),
            body=pin.text,
            at=pin.created_at,
            route=("guide-pin", str(pin.pk)),
            also=pin.folder,
            paths=[pin.folder] if pin.folder else [],
            tags=[("author", pin.author)],
            facts={"author": pin.author, "path": pin.folder or None},
        )


def patterns(repos: Owners, ids: Sequence[str] | None) -> Iterator[Document]:
    for pattern in _narrowed(Pattern.objects.all(), "id", ids) if TEAM in repos else ():
        facts = {"category": pattern.category, "severity": pattern.severity}
        yield Document(
            kind="pattern",
            owner=TEAM,
            id=str(pattern.pk),
            title=pattern.title,
            body=f"{pattern.message}\n{pattern.fix}",
            at=pattern.created_at,
            route=("pattern", str(pattern.pk)),
            also=f"{pattern.key} {pattern.cwe} {pattern.regex}",
            tags=list(facts.items()),
            facts=facts,
        )


def owners(ids: Collection[int]) -> dict[int, Repository]:
    """Load repositories by ID. The ID `TEAM` gets an unsaved repository with no name."""
    return Repository.objects.in_bulk(ids) | ({TEAM: Repository(pk=TEAM)} if TEAM in ids else {})


LOADERS: dict[str, Loader] = {
    Subject.DECISION: decisions,
    Subject.PIN: pins,
    Subject.PATTERN: patterns,
    Subject.COMMIT: commits,
    Subject.NOTE: notes,
    Subject.FINDING: findings,
    Subject.RUN: traces,
    Subject.REQUEST: conversations.whole_requests,
}
BY_OWN_ID = LOADERS | {Subject.REQUEST: conversations.named}
"""Loaders for search hits. A hit names one post, while `LOADERS` takes a whole pull request."""
