"""Review bodies and conversation comments, as REST, GraphQL and `gh --json` spell them."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from reviews.domain.fields import Name, Text, Time
from reviews.domain.findings.identity import short_id
from reviews.domain.findings.threads import CommentKind, CommentRecord, post_id_of
from reviews.formats.parsing import Loose, Problems, Sha, at, word_of
from reviews.formats.threads import common

_ANCHOR = re.compile(r"#(issuecomment|pullrequestreview)-(\d{1,20})$")
_OF_A_THREAD = {"path", "diff_hunk", "diffHunk", "in_reply_to_id", "original_commit_id"}
_OF_A_REVIEW = {"submitted_at", "submittedAt"}
_REVIEW_STATES = "approved", "changes_requested", "commented", "dismissed", "pending"
# A node id of today is MessagePack, and ends in a number of four or eight bytes.
_NODE = re.compile(rb"\x93\x00(?:\xce.{4}|\xcf.{8})(?:\xce(.{4})|\xcf(.{8}))", re.DOTALL)


class _Post(Loose):
    id: Name = at("databaseId", "fullDatabaseId", "id", default="")
    body: Text = at("body", "bodyText", default="")
    login: Name = at("user.login", "author.login", default="")
    account_type: Name = at("user.type", "author.__typename", default="")
    url: Text = at("html_url", "url", default="")
    request_url: Text = at("pull_request_url", "issue_url", default="")
    state: Name = ""
    commit: Sha = at("commit_id", "commit.oid", default="")
    created_at: Time | None = at(
        "submitted_at", "submittedAt", "created_at", "createdAt", default=None
    )
    updated_at: Time | None = at("updated_at", "updatedAt", "lastEditedAt", default=None)
    deleted: bool = False


def kind_of_post(item: Any) -> CommentKind | None:
    """Tell whether an item is a review body or a conversation comment. None if it is neither."""
    if not isinstance(item, dict) or "body" not in item or not _OF_A_THREAD.isdisjoint(item):
        return None
    url = item.get("html_url") or item.get("url")
    anchor = _ANCHOR.search(url[-60:]) if isinstance(url, str) else None
    if "issue_url" in item and "number" not in item:
        return CommentKind.CONVERSATION
    if anchor:
        return CommentKind.CONVERSATION if anchor[1] == "issuecomment" else CommentKind.REVIEW
    is_review = word_of(item.get("state")).lower() in _REVIEW_STATES
    return CommentKind.REVIEW if is_review or not _OF_A_REVIEW.isdisjoint(item) else None


def posts(
    items: Iterable[Any], kind: CommentKind, number: int | None, place: str, problems: Problems
) -> Iterator[CommentRecord]:
    made = problems.build(_Post, items, place, lambda post: _record(post, kind, number))
    return filter(None, made)


def _record(post: _Post, kind: CommentKind, number: int | None) -> CommentRecord | None:
    state = post.state.lower() if kind == CommentKind.REVIEW else ""
    # An empty review only carries line comments, and a pending one is its author's draft.
    if state == "pending" or (not post.body.strip() and state in ("", "commented")):
        return None
    if re.search(r"/issues/\d+#issuecomment-", post.url):
        return None
    id = post_id_of(kind, _own_id(post))
    named = post.request_url.replace("/issues/", "/pulls/")
    return CommentRecord(
        source_id=id,
        thread_id=id,
        kind=kind,
        review_state=state,
        pull_request=common.request_number(post.url, named) or number,
        **post.model_dump(include={"body", "url", "commit", "created_at", "updated_at", "deleted"}),
        **common.author_fields(post.login, common.is_bot_type(post.account_type)),
    )


def _own_id(post: _Post) -> str:
    """The REST id where there is one, so that every kind of dump gives one post.

    `gh` gives a review only its node id. GitHub calls those opaque, so one that cannot be read
    stays as it is, and its findings are then matched with a REST copy's by their words.
    """
    if post.id.isdecimal():
        return post.id
    if anchor := _ANCHOR.search(post.url[-60:]):
        return anchor[2]
    with suppress(ValueError):
        if packed := _NODE.fullmatch(urlsafe_b64decode(post.id.partition("_")[2] + "==")):
            return str(int.from_bytes(packed[1] or packed[2]))
    return post.id[:150] or short_id(post.login, post.created_at, post.body)
