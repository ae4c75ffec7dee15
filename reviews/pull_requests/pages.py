"""The list of pull requests, one pull request, and the posts that were not understood."""

from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from reviews.bot.web.reading import numbered, standings_of
from reviews.domain.findings.titles import heading_of
from reviews.domain.limits import MAX_NUMBER
from reviews.formats.bots.comment import visible_text
from reviews.models import Repository
from reviews.pull_requests import posts, summaries, wording
from reviews.pull_requests.posts import UNNUMBERED, Post
from reviews.pull_requests.summaries import Summary
from reviews.pull_requests.unfolding import unfolded
from reviews.reviewers.roster import current_roster
from reviews.web.context import Scope
from reviews.web.listing import PAGE_SIZE

FINDINGS_FOR_EACH = 15
POSTS_PER_PAGE = 40
LINKS_SHOWN = 10
_TITLED_FROM_CHARS = 20_000


class _Unread(NamedTuple):
    """One row of the list of posts that were not understood."""

    post: Post
    repo: str
    title: str
    url: str


@never_cache
@require_safe
def index(request: HttpRequest) -> HttpResponse:
    names = Scope(request).names
    if len(names) != 1:
        return render(request, "reviews/pull_requests/choose.html")
    repo = get_object_or_404(Repository, name=names[0])
    page = Paginator(summaries.numbers_in(repo), PAGE_SIZE).get_page(request.GET.get("page"))
    listed = summaries.summaries_of(repo, list(page))
    context = {
        "repo": repo,
        "page": page,
        "summaries": listed,
        "conclusion": wording.findings_on_page(listed),
    }
    return render(request, "reviews/pull_requests/list.html", context)


def _repository_with(name: str, number: int) -> Repository:
    repo = get_object_or_404(Repository, name=name)
    if number > MAX_NUMBER or not summaries.is_known(repo, number):
        raise Http404
    return repo


@never_cache
@require_safe
def detail(request: HttpRequest, repo: str, number: int) -> HttpResponse:
    """`?post=` turns to the part of the conversation that holds that post, and unfolds it."""
    source = _repository_with(repo, number)
    [summary] = summaries.summaries_of(source, [number])
    summaries.add_findings(summary, FINDINGS_FOR_EACH)
    ids, asked = posts.conversation_of(source, number), request.GET.get("post", "")
    holding = ids.index(asked) // POSTS_PER_PAGE + 1 if asked in ids else 1
    page = Paginator(ids, POSTS_PER_PAGE).get_page(request.GET.get("page", holding))
    loaded = posts.posts_named(source, number, list(page))
    context = {
        "repo": source,
        "summary": summary,
        "outcome": wording.outcome_of(summary),
        "bot_standings": standings_of(source, numbered(source, number), []),
        "description": unfolded(summary.request.description),
        "findings_url": _findings_url(summary),
        "page": page,
        "posts": [loaded[id] for id in page if id in loaded],
        "asked": loaded.get(asked),
        "is_missing": bool(asked) and asked not in ids,
        "commits": source.commits.filter(pull_request=number).order_by("-id")[:LINKS_SHOWN],
        "runs": source.runs.filter(pull_request=number).order_by("-seen_at")[:LINKS_SHOWN],
    }
    return render(request, "reviews/pull_requests/detail.html", context)


def _findings_url(summary: Summary) -> str:
    query = {"repo": summary.repo.name, "pull_request": str(summary.number)}
    if summary.number == UNNUMBERED:
        query = {"repo": summary.repo.name, "without": "pull_request", "placement": "body"}
    return reverse("findings", query=query)


@require_safe
def post_text(request: HttpRequest, repo: str, number: int) -> HttpResponse:
    """One post's text, which the page fetches when its fold is opened."""
    source, id = _repository_with(repo, number), request.GET.get("post", "")
    if not (post := posts.posts_named(source, number, [id]).get(id)):
        raise Http404
    return render(request, "reviews/pull_requests/text.html", {"text": post.text})


@never_cache
@require_safe
def unread(request: HttpRequest) -> HttpResponse:
    rows = posts.unread_posts().select_related("repo").order_by("-seen_at", "-id")
    if name := Scope(request).repo:
        rows = rows.filter(repo__name=name)
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    listed, roster = [], current_roster()
    for row in page:
        post = Post.of(row, roster)
        url = posts.address_of(row.repo.name, row.pull_request, row.source_id)
        title = heading_of(visible_text(post.body[:_TITLED_FROM_CHARS]))
        listed.append(_Unread(post, row.repo.name, title, url))
    return render(request, "reviews/pull_requests/unread.html", {"page": page, "listed": listed})
