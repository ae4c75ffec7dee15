"""The records that pull requests and their comments are parsed into, for every forge."""

from collections.abc import Container
from enum import StrEnum

from reviews.domain.fields import Count, FilePath, Name, Numerous, Ordinal, Record, Text, Time


class Placement(StrEnum):
    """Where a reviewer raised a finding, such as inline or in a review body."""

    INLINE = "inline"
    BODY = "body"
    REPORT = "report"


class CommentKind(StrEnum):
    """Where on a pull request a comment was made. An entry is one finding inside a post."""

    INLINE = "inline"
    """A comment in a review thread."""
    REVIEW = "review"
    """The body of a review."""
    CONVERSATION = "conversation"
    """A comment on the whole pull request."""
    ENTRY = "entry"
    """One finding out of a review body or a conversation comment."""
    ANNOTATION = "annotation"
    """What a check says about some lines."""


POSTS = CommentKind.REVIEW, CommentKind.CONVERSATION
"""A post is not a finding itself. It may hold several, which are its entries."""

_PLACEMENTS = {CommentKind.INLINE: Placement.INLINE, CommentKind.ANNOTATION: Placement.REPORT}
_PREFIXES = {CommentKind.REVIEW: "review:", CommentKind.CONVERSATION: "note:"}


def post_id_of(kind: CommentKind, own_id: str) -> str:
    """Make a post's ID unique, since a forge may number each kind of comment separately."""
    return _PREFIXES[kind] + own_id


def kind_of_post(post_id: str) -> CommentKind:
    is_review = post_id.startswith(_PREFIXES[CommentKind.REVIEW])
    return CommentKind.REVIEW if is_review else CommentKind.CONVERSATION


class CommentRecord(Numerous):
    """Something said on a pull request. What a source does not say is left None or empty."""

    source_id: Name
    thread_id: Name
    """The `source_id` of the thread's first comment. Outside a thread, its own."""
    kind: CommentKind = CommentKind.INLINE
    position: Count = 0
    """Orders the replies of a dump that has no times."""
    author: Name = ""
    is_bot: bool = False
    body: Text = ""
    url: Text = ""
    created_at: Time | None = None
    updated_at: Time | None = None
    deleted: bool = False

    pull_request: Ordinal = None
    path: FilePath = ""
    commit: Name = ""
    line_start: Ordinal = None
    line_end: Ordinal = None
    """The lines are those of `commit`."""
    on_old_side: bool = False
    """It is about lines that the change removed."""
    diff_hunk: Text = ""

    resolved: bool | None = None
    suggestion_applied: bool | None = None
    thumbs_up: Count | None = None
    thumbs_down: Count | None = None
    """The author's own thumbs are left out."""

    review_state: Name = ""
    """Of a review: `approved`, `changes_requested`, `commented` or `dismissed`."""
    layout: Name = ""
    """Of a post: the layout that it was understood as."""
    read_in_part: bool = False
    """Of a post: it announces more findings than could be read from it."""

    post_id: Name = ""
    """Of an entry: the `source_id` of its post. The next four are as in `bodies.Entry`."""
    path_digest: Name = ""
    labels: tuple[Name, ...] = ()
    is_repeat: bool = False
    mark: Text = ""
    marker: Name = ""
    """The reviewer that the layout of the post belongs to, whichever login posted it."""

    @property
    def opens_finding(self) -> bool:
        return self.source_id == self.thread_id and self.kind not in POSTS

    @property
    def placement(self) -> Placement:
        return _PLACEMENTS.get(self.kind, Placement.BODY)


class RequestState(StrEnum):
    """The state of a pull request."""

    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"


class RequestRecord(Numerous):
    """A pull or merge request."""

    number: Count
    state: RequestState | None = None
    title: Text = ""
    description: Text = ""
    author: Name = ""
    url: Text = ""
    branch: Name = ""
    head: Name = ""
    merge_commit: Name = ""
    merged_at: Time | None = None
    updated_at: Time | None = None


class Discussion(Record):
    """The pull requests and comments that one file or API response holds."""

    comments: tuple[CommentRecord, ...] = ()
    requests: tuple[RequestRecord, ...] = ()
    complete_for: Ordinal = None
    """A pull request whose comments are all here, so that any others were deleted."""
    complete_kinds: tuple[CommentKind, ...] = (CommentKind.INLINE,)
    """The kinds of comment that `complete_for` applies to."""
    paths: tuple[FilePath, ...] = ()
    """The files that the pull requests changed, which some reviewers link to by a hash alone."""
    branch: Name = ""
    """The branch of the pull request in `complete_for`. Some links have it just before the path."""

    def shows_deleted(self, stored: CommentRecord, listed: Container[str]) -> bool:
        """Whether this dump proves that a stored comment on `complete_for` was deleted.

        `listed` holds the dump's comment IDs. An entry that was edited out of its post was still
        raised, so it counts as deleted only when the post is.
        """
        kind = kind_of_post(stored.post_id) if stored.post_id else stored.kind
        return kind in self.complete_kinds and (stored.post_id or stored.source_id) not in listed
