"""What review threads and pull requests are read into, whichever forge they come from."""

from enum import StrEnum

from reviews.domain.fields import Count, FilePath, Name, Numerous, Ordinal, Record, Text, Time


class CommentRecord(Numerous):
    """A thread's first comment is a finding. What a source does not say is left None or empty."""

    source_id: Name
    thread_id: Name
    """The `source_id` of the thread's first comment."""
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


class RequestState(StrEnum):
    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"


class RequestRecord(Numerous):
    """A pull or merge request."""

    number: Count
    state: RequestState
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
    comments: tuple[CommentRecord, ...] = ()
    requests: tuple[RequestRecord, ...] = ()
    complete_for: Ordinal = None
    """A pull request whose comments are all here, so that any others were deleted."""
