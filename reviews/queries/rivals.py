"""The SQL conditions with which the scorecard compares reviewers fairly.

The scorecard's figures and the lists that they link to both use these, so they always agree.
"""

from collections.abc import Collection, Iterator
from datetime import datetime
from functools import reduce
from operator import or_

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.expressions import Expression
from django.db.models.functions import Coalesce

from reviews.domain.findings.records import RunStatus
from reviews.domain.findings.threads import CommentKind
from reviews.domain.outcomes import opinions
from reviews.domain.outcomes.verdicts import Basis, Outcome
from reviews.domain.policy.noise import change_of
from reviews.domain.review.consensus import SLACK_LINES
from reviews.models import Comment, Evidence, Finding, Repository, Reviewer, Run

# Findings that start further apart are not compared, which bounds the work in a crowded file.
_FAR_LINES = 150
_MARKED = Q(basis=Basis.REVIEWER_MARK)
_OPEN = Value(Outcome.OPEN.value)


def outcome_without_marks() -> Expression:
    return Case(When(_MARKED, Coalesce("unmarked_outcome", _OPEN)), default=F("outcome"))


def basis_without_marks() -> Expression:
    """A finding's kind of evidence once the bot's own mark is left out.

    Where a mark decides, only code evidence can take its place.
    """
    return Case(
        When(_MARKED & Q(unmarked_outcome=None), Value("")),
        When(_MARKED, Value(Basis.CODE.value)),
        default=F("basis"),
    )


def outcome_by_code() -> Expression:
    """SQL for the verdict from current code evidence, even where stronger evidence decides."""
    later = Evidence.objects.filter(finding=OuterRef("finding"), id__gt=OuterRef("id"))
    is_opinion = Q(key__startswith=opinions.KEY)
    # A model's opinion lapses, with no retraction, when the evidence that it was given on changes.
    has_lapsed = is_opinion & Exists(later.exclude(is_opinion | Q(basis=Basis.MANUAL)))
    standing = Evidence.objects.filter(
        ~Exists(later.filter(key=OuterRef("key"))),
        ~has_lapsed,
        finding=OuterRef("pk"),
        basis=Basis.CODE,
        retraction=False,
    )
    return Coalesce(Subquery(standing.order_by("-event_at", "-key").values("outcome")[:1]), _OPEN)


def was_doubted() -> Exists:
    """Whether the code reader has been unsure about a finding."""
    unsure = Evidence.objects.filter(basis=Basis.CODE, outcome=Outcome.OPEN)
    return Exists(unsure.filter(finding=OuterRef("pk")))


VERDICTS = {
    "unmarked_outcome": outcome_without_marks,
    "unmarked_basis": basis_without_marks,
    "code_outcome": outcome_by_code,
}
"""By the name of the filter that selects by each."""


def reviews_by(reviewer: str) -> tuple[QuerySet[Run], QuerySet[Comment]]:
    """A reviewer's finished runs and posted reviews, which exist even when it found nothing."""
    accounts = {reviewer, *Reviewer.objects.filter(name=reviewer).values_list("account", flat=True)}
    ran = Q(reviewer__in=accounts) | Q(reviewer="", tool__in=accounts)
    # GitHub wraps each reply in a review with no body.
    posted = Q(author__in=accounts, kind=CommentKind.REVIEW, data__has_key="body")
    return Run.objects.filter(ran, status=RunStatus.COMPLETE), Comment.objects.filter(posted)


def visits(repo: Repository, reviewer: str, when: Q) -> Iterator[tuple[str, datetime]]:
    """Yield the change and time of each review by this reviewer. `when` filters on `seen_at`."""
    runs, posts = reviews_by(reviewer)
    runs, posts = runs.filter(when, repo=repo), posts.filter(when, repo=repo)
    for number, commit, id, at in runs.values_list("pull_request", "commit", "id", "seen_at"):
        yield change_of(number, commit, id), at
    for number, at in posts.exclude(pull_request=None).values_list("pull_request", "seen_at"):
        yield change_of(number, "", ""), at


def reviewed_by(reviewer: str) -> Q:
    """Select the findings on pull requests that this reviewer has reviewed, at any time."""
    runs, posts = reviews_by(reviewer)
    runs, posts = runs.filter(repo=OuterRef("repo")), posts.filter(repo=OuterRef("repo"))
    numbered = {"pull_request": OuterRef("pull_request")}
    on_commit = Exists(runs.filter(commit=OuterRef("commit"), pull_request=None))
    return (
        Q(Exists(_on_same_request().filter(reviewer=reviewer)))
        | Q(Exists(runs.filter(**numbered)))
        | Q(Exists(posts.filter(**numbered)))
        | Q(Q(pull_request=None), ~Q(commit=""), on_commit)
    )


def reviewed_by_any(reviewers: Collection[str]) -> Q:
    return reduce(or_, map(reviewed_by, reviewers))


def also_found_by(reviewers: Collection[str]) -> Q:
    """Whether another of these reviewers raised it too: in that file, nearby or in like words."""
    return reduce(or_, (~Q(reviewer=name) & _found_by(name) for name in reviewers), Q(pk=None))


def _found_by(reviewer: str) -> Q:
    first, last = OuterRef("line_start"), Coalesce(OuterRef("line_end"), OuterRef("line_start"))
    near = Q(line_start__lte=last + SLACK_LINES, last__gte=first - SLACK_LINES)
    same_words = Q(gist=OuterRef("gist")) & ~Q(gist="")
    others = _on_same_request().filter(reviewer=reviewer, path=OuterRef("path"))
    around = others.filter(line_start__range=(first - _FAR_LINES, first + _FAR_LINES))
    placed = Exists(around.alias(last=Coalesce("line_end", "line_start")).filter(near | same_words))
    return Q(placed) | Q(Exists(others.filter(same_words, line_start=None)))


def _on_same_request() -> QuerySet[Finding]:
    return Finding.objects.filter(repo=OuterRef("repo"), change=OuterRef("change"))
