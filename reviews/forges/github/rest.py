"""GitHub's REST answers for review comments and pull requests, and its webhook payloads.

A sync stores `{"pull_request_number": N, "review_comments": [...]}`, with each comment's
`reactors` and `resolved` added from the routes that have them.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from reviews.domain.fields import Count, Name, Ordinal, Text, Time
from reviews.domain.findings.threads import CommentRecord, Discussion, RequestRecord, RequestState
from reviews.formats.intake.allowance import FINDINGS
from reviews.formats.parsing import (
    Location,
    Loose,
    Many,
    Problems,
    Sha,
    any_has,
    at,
    objects_in,
    word_of,
)
from reviews.formats.source_file import SourceFile
from reviews.formats.threads import common

NAME = "github-rest"


class _Reaction(Loose):
    login: Name = at("user.login", default="")
    content: Name = ""


class _Comment(Loose):
    id: Name
    body: Text
    reply_to: Name = at("in_reply_to_id", default="")
    login: Name = at("user.login", default="")
    user_type: Name = at("user.type", default="")
    html_url: Text = ""
    pull_request_url: Text = ""
    created_at: Time | None = None
    updated_at: Time | None = None
    path: Location = ""
    diff_hunk: Text = ""
    side: Name = ""
    subject_type: Name = ""
    commit_id: Sha = ""
    line: Ordinal = None
    start_line: Ordinal = None
    original_commit_id: Sha = ""
    original_line: Ordinal = None
    original_start_line: Ordinal = None
    up: Count | None = at("reactions.+1", default=None)
    down: Count | None = at("reactions.-1", default=None)
    reactors: Many[_Reaction] | None = None
    resolved: bool | None = None
    deleted: bool = False


class _Request(Loose):
    number: Count
    state: Name = "open"
    title: Text = ""
    body: Text = ""
    login: Name = at("user.login", default="")
    html_url: Text = ""
    branch: Name = at("head.ref", default="")
    head: Sha = at("head.sha", default="")
    merge_commit_sha: Sha = ""
    merged_at: Time | None = None
    updated_at: Time | None = None


def _is_comment(item: dict[str, Any]) -> bool:
    signs = "diff_hunk", "pull_request_url", "in_reply_to_id", "original_commit_id"
    is_placed = "path" in item and "user" in item
    return "id" in item and "body" in item and (is_placed or any(key in item for key in signs))


def _is_request(item: dict[str, Any]) -> bool:
    return any_has([item], "number", "head", "state")


def _unwrapped(item: Any) -> Iterable[Any]:
    """The comments and pull requests in one item of a file."""
    if isinstance(item, list):
        return item
    if not isinstance(item, dict) or not {"review_comments", "action"} & item.keys():
        return [item]
    if _is_request(item):
        return [item]
    thread = item.get("thread") if isinstance(item.get("thread"), dict) else {}
    listed = item.get("review_comments") or (thread or {}).get("comments") or [item.get("comment")]
    state = {
        "deleted": {"deleted": True},
        "resolved": {"resolved": True},
        "unresolved": {"resolved": False},
    }.get(word_of(item.get("action")), {})
    comments = (
        c | state if state else c for c in objects_in(listed if isinstance(listed, list) else [])
    )
    return chain(comments, objects_in([item.get("pull_request")]))


def _items(file: SourceFile) -> Iterator[Any]:
    return (inner for item in file.items() for inner in _unwrapped(item))


def recognises(file: SourceFile) -> bool:
    is_snapshot = any_has([file.first], "pull_request_number", "review_comments")
    return is_snapshot or any(_is_comment(i) or _is_request(i) for i in objects_in(_items(file)))


def read(file: SourceFile, problems: Problems) -> Discussion:
    FINDINGS.check(sum(1 for _ in islice(_items(file), FINDINGS.most + 1)))
    requests = (item for item in objects_in(_items(file)) if _is_request(item))
    others = (item for item in _items(file) if not (isinstance(item, dict) and _is_request(item)))
    comments = list(problems.build(_Comment, others, "", _comment))
    _join_threads(comments)
    number = file.first.get("pull_request_number") if isinstance(file.first, dict) else None
    return Discussion(
        comments=tuple(comments),
        requests=tuple(problems.build(_Request, requests, "", _request)),
        complete_for=common.complete_for(number, problems),
    )


def _join_threads(comments: list[CommentRecord]) -> None:
    """Each comment names the one that it answers. Make it name the first of its thread."""
    threads: dict[str, str] = {}
    for comment in sorted(comments, key=lambda one: (len(one.source_id), one.source_id)):
        answers = "" if comment.thread_id == comment.source_id else comment.thread_id
        # pandas writes a column that has gaps as floats, so 12 becomes 12.0.
        parent = threads.get(answers) or threads.get(answers.removesuffix(".0"))
        threads[comment.source_id] = parent or comment.thread_id
    for index, comment in enumerate(comments):
        if comment.thread_id != threads[comment.source_id]:
            comments[index] = comment.model_copy(update={"thread_id": threads[comment.source_id]})


def _comment(comment: _Comment) -> CommentRecord:
    # `line` moves with each push, and is null once the thread is outdated.
    commit, first, last = comment.commit_id, comment.start_line, comment.line
    if comment.original_line or not last:
        commit = comment.original_commit_id or commit
        first, last = comment.original_start_line, comment.original_line
    is_placed = comment.subject_type != "file"
    thumbs = common.thumbs_from_totals(comment.login, comment.up, comment.down)
    if comment.reactors is not None:
        given = [(reaction.login, reaction.content) for reaction in comment.reactors]
        thumbs = common.thumbs_from_people(comment.login, given)
    return CommentRecord(
        source_id=comment.id,
        thread_id=comment.reply_to or comment.id,
        url=comment.html_url,
        pull_request=common.request_number(comment.pull_request_url, comment.html_url),
        commit=commit,
        line_start=min(first or last, last) if last and is_placed else None,
        line_end=last if is_placed else None,
        on_old_side=comment.side == "LEFT",
        diff_hunk=comment.diff_hunk if is_placed else "",
        **comment.model_dump(
            include={"body", "created_at", "updated_at", "path", "resolved", "deleted"}
        ),
        **common.author_fields(comment.login, comment.user_type == "Bot"),
        **thumbs,
    )


def _request(request: _Request) -> RequestRecord:
    unmerged = RequestState.OPEN if request.state == "open" else RequestState.CLOSED
    return RequestRecord(
        state=RequestState.MERGED if request.merged_at else unmerged,
        description=request.body,
        author=request.login,
        url=request.html_url,
        # Before the merge this is only a trial commit.
        merge_commit=request.merge_commit_sha if request.merged_at else "",
        **request.model_dump(
            include={"number", "title", "branch", "head", "merged_at", "updated_at"}
        ),
    )
