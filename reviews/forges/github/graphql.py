"""Parse pull requests from GitHub's GraphQL API, with whichever fields the query asked for.

`gh pr view --json` and `gh pr list --json` give the same fields, with plain lists for connections.
"""

import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator

from reviews.domain.fields import Count, Name, Ordinal, Text, Time
from reviews.domain.findings.identity import digest
from reviews.domain.findings.threads import (
    CommentKind,
    CommentRecord,
    Discussion,
    RequestRecord,
    RequestState,
)
from reviews.forges.github import posts
from reviews.formats.intake.allowance import FINDINGS, RECORDS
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
from reviews.formats.reports import native
from reviews.formats.source_file import SourceFile
from reviews.formats.threads import common

NAME = "github-graphql"

_POSTS = {
    "comments": CommentKind.CONVERSATION,
    "reviews": CommentKind.REVIEW,
    "latestReviews": CommentKind.REVIEW,
}
_NAMES = b"reviewThreads", b"isResolved", b'"author"', b'"headRefName"', b'"mergedAt"', b'"number"'


def _nodes(connection: Any) -> list[Any]:
    if isinstance(connection, dict):
        edges = connection.get("edges")
        in_edges = [
            edge.get("node") for edge in objects_in(edges if isinstance(edges, list) else [])
        ]
        connection = connection.get("nodes") or in_edges
    return [node for node in connection if node] if isinstance(connection, list) else []


class _Placed(Loose):
    id: Name = ""
    path: Location = ""
    line: Ordinal = None
    start_line: Ordinal = at("startLine", default=None)
    original_line: Ordinal = at("originalLine", default=None)
    original_start_line: Ordinal = at("originalStartLine", default=None)


class _Group(Loose):
    content: Name = ""
    count: Count = at("reactors.totalCount", "users.totalCount", default=0)


class _Comment(_Placed):
    body: Text = at("body", "bodyText")
    number: Name = at("databaseId", "fullDatabaseId", default="")
    login: Name = at("author.login", default="")
    author_type: Name = at("author.__typename", default="")
    url: Text = ""
    created_at: Time | None = at("createdAt", default=None)
    updated_at: Time | None = at("updatedAt", default=None)
    diff_hunk: Text = at("diffHunk", default="")
    commit: Sha = at("commit.oid", default="")
    original_commit: Sha = at("originalCommit.oid", default="")
    groups: Many[_Group] | None = at("reactionGroups", default=None)


class _Thread(_Placed):
    comments: Annotated[list[Any], BeforeValidator(_nodes)]
    resolved: bool | None = at("isResolved", default=None)
    side: Name = at("diffSide", default="")


class _Request(Loose):
    number: Ordinal = None
    state: Name = ""
    title: Text = ""
    description: Text = at("body", default="")
    author: Name = at("author.login", default="")
    url: Text = ""
    branch: Name = at("headRefName", default="")
    head: Sha = at("headRefOid", default="")
    merge_commit: Sha = at("mergeCommit.oid", default="")
    merged_at: Time | None = at("mergedAt", default=None)
    updated_at: Time | None = at("updatedAt", default=None)


def _is_post(item: Any) -> bool:
    """Whether the item is a GraphQL review or comment. Only this API has `author.login`."""
    is_ours = any_has([item], "author", "body") and "path" not in item and "diffHunk" not in item
    return is_ours and (any_has([item["author"]], "login") or "authorAssociation" in item)


def _is_silent_request(value: dict[str, Any]) -> bool:
    """Whether the value is a pull request with no comments: empty lists, and no REST fields."""
    lists = [value[name] for name in _POSTS if name in value]
    is_ours = any_has([value], "number", "title") and {"head", "review_comments"}.isdisjoint(value)
    return is_ours and bool(lists) and all(one == [] for one in lists)


def _is_request(value: dict[str, Any]) -> bool:
    is_named = "number" in value and ("headRefName" in value or "mergedAt" in value)
    has_posts = any(_is_post(item) for name in _POSTS for item in _nodes(value.get(name)))
    return "reviewThreads" in value or is_named or has_posts or _is_silent_request(value)


def _holders(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """The pull requests, or parts of them, under whatever aliases or `jq` left around them."""
    if isinstance(value, dict) and "comments" in value and "isResolved" in value:
        yield {"reviewThreads": [value]}
    elif isinstance(value, dict) and _is_request(value):
        yield value
    elif _is_post(value) and (kind := posts.kind_of_post(value)):
        yield {"reviews" if kind == CommentKind.REVIEW else "comments": [value]}
    elif isinstance(value, dict | list) and depth < 8:
        for inner in value.values() if isinstance(value, dict) else value:
            if inner and isinstance(inner, dict | list):
                yield from _holders(inner, depth + 1)


def recognises(file: SourceFile) -> bool:
    """A report may quote the pull request that it is about, and is still a report."""
    is_named = any(name in file.data for name in _NAMES)
    return is_named and not native.recognises(file) and any(_holders(file.items()))


def read(file: SourceFile, problems: Problems) -> Discussion:
    comments: list[CommentRecord] = []
    requests, paths = [], list[str]()
    for holder in _holders(file.items()):
        problems.allowance.count(RECORDS)
        request = problems.parse(_Request, holder, "pullRequest") or _Request()
        number = request.number or _number_in(holder, request)
        threads = _nodes(holder.get("reviewThreads"))
        problems.allowance.count(FINDINGS, len(threads))
        for index, data in enumerate(threads):
            if thread := problems.parse(_Thread, data, place := f"reviewThreads[{index}]"):
                found = _comments(thread, number, f"{place}.comments", problems)
                comments += common.kept(found, problems)
        for name, kind in _POSTS.items():
            # These repeat some of the reviews, without their ids.
            if name != "latestReviews" or "reviews" not in holder:
                comments += posts.posts(_nodes(holder.get(name)), kind, number, name, problems)
        paths += common.paths_in(_nodes(holder.get("files")))
        word = "merged" if request.merged_at else request.state.lower()
        state = word if word in list(RequestState) else None
        if number and (state or request.title or request.description):
            with problems.guard("pullRequest"):
                said = request.model_dump() | {"state": state, "number": number}
                requests.append(RequestRecord(**said))
                problems.allowance.keep(requests[-1])
    return Discussion(comments=tuple(comments), requests=tuple(requests), paths=tuple(paths))


def _number_in(holder: dict[str, Any], request: _Request) -> int | None:
    """Find the pull request's number in its URL or a comment's. `gh` gives reviews no URL."""
    urls = (word_of(item.get("url")) for item in objects_in(_nodes(holder.get("comments"))))
    return common.request_number(request.url, next(urls, ""))


def _own_id(comment: _Comment) -> str:
    """The REST id where there is one, so that both kinds of dump give one finding."""
    in_url = re.search(r"#(?:discussion_)?r(\d{1,20})$", comment.url)
    return comment.number or (in_url[1] if in_url else comment.id)


def _comments(
    thread: _Thread, number: int | None, place: str, problems: Problems
) -> Iterator[CommentRecord]:
    comments = common.thread_comments(_Comment, thread.comments, place, problems)
    if not comments:
        return
    _position, first = comments[0]
    thread_id = _own_id(first) or thread.id or digest(number, first.path, first.line, first.body)
    start = first.original_start_line or thread.original_start_line
    end, commit = first.original_line or thread.original_line, first.original_commit
    if not end:
        start, end = first.start_line or thread.start_line, first.line or thread.line
        commit = first.commit
    for position, comment in comments:
        counts = {group.content: group.count for group in comment.groups or []}
        up, down = (counts.get(f"THUMBS_{way}", 0) if counts else None for way in ("UP", "DOWN"))
        with problems.guard(f"{place}[{position}]"):
            yield CommentRecord(
                source_id=(_own_id(comment) or f"{thread_id[:150]}:{position}")
                if position
                else thread_id,
                thread_id=thread_id,
                position=position,
                pull_request=number or common.request_number(comment.url),
                path=first.path or thread.path,
                commit=commit,
                line_start=end and min(start or end, end),
                line_end=end,
                on_old_side=thread.side == "LEFT",
                resolved=thread.resolved,
                body=comment.body,
                url=comment.url,
                created_at=comment.created_at,
                updated_at=comment.updated_at,
                diff_hunk=comment.diff_hunk,
                **common.author_fields(comment.login, common.is_bot_type(comment.author_type)),
                **common.thumbs_from_totals(comment.login, up, down),
            )
