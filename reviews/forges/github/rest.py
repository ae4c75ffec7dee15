"""Parse pull requests and their comments from GitHub's REST API and webhook payloads.

A sync stores `{"pull_request_number": N, "review_comments": [...]}`, with each comment's `reactors`
and `resolved` added from the routes that have them. It also stores `reviews`, `issue_comments`,
`check_runs` with their `annotations`, and `files`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from reviews.domain.fields import Count, Name, Ordinal, Text, Time
from reviews.domain.findings.threads import (
    POSTS,
    CommentKind,
    CommentRecord,
    Discussion,
    RequestRecord,
    RequestState,
)
from reviews.forges.github import checks, posts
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

# The lists in a snapshot. One that is there is complete.
_LISTS = {
    "review_comments": CommentKind.INLINE,
    "reviews": CommentKind.REVIEW,
    "issue_comments": CommentKind.CONVERSATION,
}
_WRAPPERS = {*_LISTS, "check_runs", "action"}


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
    """The comments, posts, checks and pull requests in one item of a file."""
    if isinstance(item, list):
        return item
    if not isinstance(item, dict) or _WRAPPERS.isdisjoint(item):
        return [item]
    thread = item.get("thread") if isinstance(item.get("thread"), dict) else {}
    lists = [item.get(name) for name in (*_LISTS, "check_runs")]
    if _is_request(item):
        return chain([item], *(listed for listed in lists if isinstance(listed, list)))
    lists += (thread or {}).get("comments"), [item.get("comment"), item.get("review")]
    state = {
        "deleted": {"deleted": True},
        "resolved": {"resolved": True},
        "unresolved": {"resolved": False},
    }.get(word_of(item.get("action")), {})
    listed = objects_in(chain(*(one for one in lists if isinstance(one, list))))
    comments = (c | state if state else c for c in listed)
    return chain(comments, objects_in([item.get("pull_request")]))


def _items(file: SourceFile) -> Iterator[Any]:
    return (inner for item in file.items() for inner in _unwrapped(item))


def recognises(file: SourceFile) -> bool:
    is_snapshot = any_has([file.first], "pull_request_number", "review_comments")
    return is_snapshot or any(
        _is_comment(item)
        or _is_request(item)
        or checks.is_check(item)
        or ("user" in item and posts.kind_of_post(item))
        for item in objects_in(_items(file))
    )


def read(file: SourceFile, problems: Problems) -> Discussion:
    FINDINGS.check(sum(1 for _ in islice(_items(file), FINDINGS.most + 1)))
    snapshot = file.first if isinstance(file.first, dict) else {}
    number = common.checked_number(snapshot.get("pull_request_number"))
    items = _by_kind(file, snapshot)
    comments = list(problems.build(_Comment, items[CommentKind.INLINE], "", _comment))
    _join_threads(comments)
    for name, kind in _LISTS.items():
        comments += posts.posts(items[kind], kind, number, name, problems) if kind in POSTS else ()
    for index, item in enumerate(items[CommentKind.ANNOTATION]):
        comments += checks.annotations(item, number, f"check_runs[{index}]", problems)
    files = snapshot.get("files")
    return Discussion(
        comments=tuple(comments),
        requests=tuple(problems.build(_Request, items[None], "", _request)),
        complete_for=common.complete_for(number, problems),
        complete_kinds=tuple(
            k for name, k in _LISTS.items() if isinstance(snapshot.get(name), list)
        ),
        paths=common.paths_in(files if isinstance(files, list) else ()),
    )


def _by_kind(file: SourceFile, snapshot: dict[str, Any]) -> dict[CommentKind | None, list[Any]]:
    """Group a file's items by kind of comment, with pull requests under None.

    An item of no known kind counts as an inline comment, and is later reported as invalid.
    """
    stated = {
        id(item): kind
        for name, kind in _LISTS.items()
        if kind in POSTS and isinstance(snapshot.get(name), list)
        for item in snapshot[name]
    }
    items: dict[CommentKind | None, list[Any]] = defaultdict(list)
    for item in _items(file):
        if isinstance(item, dict) and _is_request(item):
            items[None].append(item)
        elif isinstance(item, dict) and "head_sha" in item:
            items[CommentKind.ANNOTATION].append(item)
        else:
            items[stated.get(id(item)) or posts.kind_of_post(item) or CommentKind.INLINE].append(
                item
            )
    return items


def _join_threads(comments: list[CommentRecord]) -> None:
    """Change each comment's `thread_id` from the comment that it answers to the thread's first."""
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
        **common.author_fields(comment.login, common.is_bot_type(comment.user_type)),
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
