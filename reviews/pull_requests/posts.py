"""Read posts: the bodies of reviews, and the comments in a pull request's conversation."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from urllib.parse import urlencode

from django.db.models import Count, Q, QuerySet
from django.urls import reverse

from reviews.domain.findings.accounts import Roster
from reviews.domain.findings.identity import short_id
from reviews.domain.findings.threads import POSTS, CommentRecord
from reviews.models import Comment, Posting, Repository
from reviews.pull_requests.unfolding import unfolded
from reviews.reviewers.roster import current_roster

UNNUMBERED = 0
"""The number used for posts whose dump does not say which pull request they are on."""
# A record is stored without its defaults, so a key is there only when it has something to say.
_DELETED = Q(data__has_key="deleted")
_DECISIONS = "approved", "changes_requested", "dismissed"


@dataclass(frozen=True)
class Post:
    """A review body or a conversation comment, with the number of findings read from it."""

    record: CommentRecord
    at: datetime
    is_by_machine: bool
    is_unread: bool
    findings: int = 0
    """How many findings were read from it, new ones and repeats alike."""
    repeats: int = 0
    """Those of them that it lists as raised before."""

    @classmethod
    def of(cls, row: Comment, roster: Roster, findings: int = 0, repeats: int = 0) -> "Post":
        """Build a post from its row. A post in a bot's layout is a bot's, whatever its login."""
        record = row.record
        is_bot = roster.is_bot(row.author, record.is_bot)
        is_by_machine = is_bot or row.unread or bool(record.layout)
        return cls(record, row.seen_at, is_by_machine, row.unread, findings, repeats)

    @property
    def body(self) -> str:
        """The post's text. Empty if it was deleted on the forge."""
        return "" if self.record.deleted else self.record.body

    @cached_property
    def text(self) -> str:
        """The body as a page shows it."""
        return unfolded(self.body)

    @property
    def decision(self) -> str:
        """The state of a review that did more than comment."""
        return self.record.review_state if self.record.review_state in _DECISIONS else ""

    @property
    def anchor(self) -> str:
        return anchor_of(self.record.source_id)


def anchor_of(source_id: str) -> str:
    return f"post-{short_id(source_id)}"


def address_of(repo: str, number: int | None, source_id: str = "") -> str:
    """A pull request's page or, with a post's id, that post's place on it."""
    page = reverse("pull", args=[repo, number or UNNUMBERED])
    return f"{page}?{urlencode({'post': source_id})}#{anchor_of(source_id)}" if source_id else page


def numbered(numbers: Collection[int]) -> Q:
    """Selects the rows of these pull requests, in any table with a `pull_request` column."""
    known = Q(pull_request__in=[number for number in numbers if number != UNNUMBERED])
    return known | Q(pull_request=None) if UNNUMBERED in numbers else known


def all_posts() -> QuerySet[Comment]:
    return Comment.objects.filter(kind__in=POSTS)


def standing_posts() -> QuerySet[Comment]:
    return all_posts().exclude(_DELETED)


def unread_posts() -> QuerySet[Comment]:
    return standing_posts().filter(unread=True)


def conversation_of(repo: Repository, number: int) -> list[str]:
    """List the IDs of a pull request's posts in order, without GitHub's empty reviews."""
    said = Q(data__has_key="body") | Q(data__review_state__in=_DECISIONS)
    rows = all_posts().filter(numbered([number]), said, repo=repo)
    places = rows.values_list("seen_at", "data__position", "source_id")
    # Posts with no date keep the order of their dump, and then that of their ids.
    in_order = sorted((at, position or 0, len(id), id) for at, position, id in places)
    return [id for *_, id in in_order]


def posts_named(repo: Repository, number: int, ids: Sequence[str] | None = None) -> dict[str, Post]:
    """Load these posts of a pull request, or all of them, keyed by their ID on the forge."""
    rows = all_posts().filter(numbered([number]), repo=repo)
    entries = Posting.objects.filter(numbered([number]), repo=repo).exclude(post_id="")
    if ids is not None:
        rows, entries = rows.filter(source_id__in=ids), entries.filter(post_id__in=ids)
    found: Counter[str] = Counter()
    again: Counter[str] = Counter()
    for id, count, repeats in entries.values_list("post_id").annotate(
        n=Count("finding", distinct=True),
        repeats=Count("finding", distinct=True, filter=Q(is_repeat=True)),
    ):
        found[id], again[id] = count, repeats
    roster = current_roster()
    return {
        row.source_id: Post.of(row, roster, found[row.source_id], again[row.source_id])
        for row in rows
    }
