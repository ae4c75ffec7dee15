"""Load a pull request's description and its posts as search documents.

A description's ID is the pull request's number, and a post's is `NUMBER/SOURCE_ID`.
"""

from collections.abc import Iterator, Sequence

from django.db.models import Q, QuerySet

from knowledge.queries.document import Document, Owners
from reviews.domain.dates import UNDATED
from reviews.domain.findings.titles import title_of
from reviews.formats.bots import markup
from reviews.models import Comment, PullRequest
from reviews.pull_requests.posts import UNNUMBERED, Post, address_of, numbered, standing_posts
from reviews.reviewers.roster import current_roster

PART_OF = "request"
"""The tag by which all of one pull request's documents are replaced together."""
_POSTS_AT_ONCE = 100


def part_of(repo_id: int, number: int | str) -> str:
    return f"{repo_id}:{number}"


def whole_requests(repos: Owners, numbers: Sequence[str] | None) -> Iterator[Document]:
    """Load every document of these pull requests. With None, of all pull requests."""
    requests, posts = PullRequest.objects.all(), standing_posts()
    if numbers is not None:
        wanted = list(map(int, numbers))
        requests, posts = requests.filter(number__in=wanted), posts.filter(numbered(wanted))
    yield from _descriptions(repos, requests)
    yield from _posts(repos, posts)


def named(repos: Owners, ids: Sequence[str] | None) -> Iterator[Document]:
    """Just the documents with these ids."""
    parts = [id.partition("/") for id in ids or ()]
    numbers = [int(number) for number, _, post in parts if not post]
    yield from _descriptions(repos, PullRequest.objects.filter(number__in=numbers))
    yield from _posts(repos, standing_posts().filter(source_id__in=[post for *_, post in parts]))


def _descriptions(repos: Owners, rows: QuerySet[PullRequest]) -> Iterator[Document]:
    for request in rows.filter(~Q(title="", description=""), repo__in=repos).iterator():
        repo, number = repos[request.repo_id], request.number
        shown, folded = _texts(request.description)
        yield Document(
            kind="pull_request",
            owner=repo.pk,
            id=str(number),
            title=request.title or title_of(shown),
            body=shown,
            at=request.merged_at or request.updated_at or UNDATED,
            route=("pull", repo.name, str(number)),
            also=f"{number} {request.branch}\n{folded}",
            tags=[
                (PART_OF, part_of(repo.pk, number)),
                ("author", request.author),
                ("status", request.state),
            ],
            facts={"author": request.author, "pull_request": number, "status": request.state},
            title_is_excerpt=not request.title,
        )


def _posts(repos: Owners, rows: QuerySet[Comment]) -> Iterator[Document]:
    """Load posts as documents.

    A bot's post is skipped if its layout was understood. It is then either a summary, or a list of
    findings that are indexed separately.
    """
    wanted = Q(unread=True) | ~Q(data__has_key="layout")
    roster = current_roster()
    for row in rows.filter(wanted, repo__in=repos).iterator(_POSTS_AT_ONCE):
        post = Post.of(row, roster)
        repo, number = repos[row.repo_id], row.pull_request or UNNUMBERED
        if post.is_by_machine and not post.is_unread:
            continue
        shown, folded = _texts(post.body)
        if shown or folded:
            author = post.record.author
            yield Document(
                kind="discussion",
                owner=repo.pk,
                id=f"{number}/{row.source_id}",
                title=title_of(shown or folded),
                body=shown or folded,
                at=post.at,
                route=("pull", repo.name, str(number)),
                also=folded if shown else "",
                tags=[(PART_OF, part_of(repo.pk, number)), ("author", author)],
                facts={
                    "author": author,
                    "pull_request": row.pull_request,
                    "source_id": row.source_id,
                    "unread": post.is_unread,
                },
                title_is_excerpt=True,
                address=address_of(repo.name, number, row.source_id),
            )


def _texts(body: str) -> tuple[str, str]:
    """Split a body into its visible text and its collapsed text. HTML comments are dropped."""
    parts = markup.split(body)
    if "<!--" not in body:
        return parts.visible, parts.folded
    first, *pieces = body.split("<!--")
    bare = first + "".join(piece.partition("-->")[2] for piece in pieces)
    return parts.visible, markup.split(bare).folded
