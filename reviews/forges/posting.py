"""The interface through which the bot and moderation write to a forge. Start with `Poster`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from reviews.domain.fields import Count, Name, Record, Text
from reviews.domain.findings.threads import CommentRecord
from reviews.forges.folding import FoldStep, LiveThread
from reviews.gateways.http import ServiceError

CHECK_NAME = "ocr-web"

Pace = Callable[[], AbstractContextManager[object]]


class LiveRequest(Record):
    """A pull request as just fetched from the forge, which may be newer than the stored copy."""

    number: Count
    is_open: bool
    is_draft: bool
    is_fork: bool
    title: Text = ""
    description: Text = ""
    author: Name = ""
    url: Text = ""
    head: Name
    branch: Text = ""
    base_branch: Text
    updated_at: Name = ""
    """As the forge wrote it. It is only compared with its earlier value."""


class Issue(Record):
    """An issue on the forge that a pull request links to. The bot's review is shown it."""

    title: Text = ""
    description: Text = ""


@dataclass(frozen=True, kw_only=True)
class LineComment:
    """A comment to post on lines of the new file. The caller checks them against the diff."""

    body: str
    path: str
    old_path: str
    first: int
    last: int
    """A forge that has no ranges puts the comment on this line."""
    old_last: int | None = None
    """The last line's number in the old file, if the change did not add that line."""


class CheckState(StrEnum):
    """The states of the bot's pass or fail result."""

    PENDING = "pending"
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    """The review did not finish. A forge that has no such state shows a failure."""


class Check(NamedTuple):
    """The bot's pass or fail result, which the forge shows on a commit."""

    state: CheckState
    description: str
    """One line of at most 140 characters."""
    url: str = ""


class BadPosition(ServiceError):
    """The forge refused a comment's line. It may have posted the others, so fetch them again."""


class Poster(ABC):
    """Reads and writes the pull requests of one project, with a connection's credentials.

    A write that adds something is sent only once. If it fails without a clear refusal, it may still
    have happened. Call `comments` to find out.
    """

    write_gap_seconds = 0.2
    """How long to pause after each write."""
    batch_size = 50
    """The most comments that `post_review` takes."""
    fold_steps: tuple[FoldStep, ...] = ()
    """The steps that collapse a thread on this forge, in order. Empty if it cannot be done."""

    def __init__(self, project: str, pace: Pace = nullcontext) -> None:
        """Each call that changes anything on the forge is made inside `pace()`."""
        self.project, self.pace = project, pace

    @abstractmethod
    def login(self) -> str:
        """Return the login of these credentials, spelled as `comments` spells an author."""

    @abstractmethod
    def open_requests(self) -> list[LiveRequest]: ...

    @abstractmethod
    def request(self, number: int) -> LiveRequest: ...

    @abstractmethod
    def comments(self, number: int) -> list[CommentRecord]:
        """The published line comments and conversation, with their ids as a sync stores them."""

    @abstractmethod
    def may_write(self, login: str) -> bool:
        """Whether this person may push to the project. False for a login that the forge does not
        know.
        """

    @abstractmethod
    def issue(self, number: int) -> Issue | None:
        """Fetch an issue. None if it does not exist, is confidential or may not be read."""

    @abstractmethod
    def post_review(self, request: LiveRequest, body: str, comments: Sequence[LineComment]) -> None:
        """Post one review of `request.head`, which neither approves nor requests changes.

        `body` is left out on a forge whose reviews have none. May raise `BadPosition`.
        """

    @abstractmethod
    def say(self, number: int, body: str) -> None:
        """Add a comment to the conversation."""

    @abstractmethod
    def edit(self, number: int, comment: CommentRecord, body: str) -> None: ...

    @abstractmethod
    def delete(self, number: int, comment: CommentRecord) -> None: ...

    @abstractmethod
    def resolve(self, number: int, comment: CommentRecord, is_resolved: bool = True) -> bool:
        """Resolve or reopen a line comment's thread. False if the forge does not allow it."""

    @abstractmethod
    def set_check(self, request: LiveRequest, check: Check) -> None:
        """Show the result on `request.head`, under `CHECK_NAME`. Safe to call twice."""

    def suggestion_info(self, first: int, last: int) -> str:
        """Return the text after the opening fence of a suggestion that replaces these lines."""
        return "suggestion"

    def threads(self, number: int) -> dict[str, LiveThread]:
        """The pull request's threads that can be collapsed, by ID."""
        return {}

    def thread_again(self, number: int, thread: LiveThread) -> LiveThread | None:
        """Fetch one thread again. Returns None if its first comment has been deleted."""
        return self.threads(number).get(thread.id)

    def fold(self, number: int, thread: LiveThread, step: FoldStep) -> str:
        """Collapse a thread, with no retry. Returns the resolver that the forge names, if any."""
        raise ServiceError("This forge has no way to fold a comment.", 405)

    def unfold(self, number: int, thread: LiveThread, step: FoldStep) -> None:
        """Undo one step of `fold`. Safe to call twice."""
        raise ServiceError("This forge has no way to unfold a comment.", 405)
