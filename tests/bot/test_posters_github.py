"""What only GitHub's poster does."""

import pytest

from reviews.forges.posting import BadPosition, Check, CheckState
from reviews.gateways.http import RateLimited, ServiceError
from tests.bot.hosts.base import Status
from tests.bot.hosts.github_api import unprocessable
from tests.bot.test_posters import finding
from tests.bot.test_posters_faults import PASSED, opened

pytestmark = pytest.mark.django_db


def test_an_app_knows_its_login_and_keeps_one_check_run_for_a_review(github_host, poster_for):
    host, (poster, request) = github_host, opened(github_host, poster_for, as_app=True)
    poster.post_review(request, "Body", [finding("a", 5, 7)])
    assert {comment.author for comment in poster.comments(1)} == {poster.login(), host.bot}
    assert host.fake.comments[0]["start_line"] == 5
    theirs = {"id": 1, "name": "ocr-web", "head_sha": request.head, "app": {"slug": "other"}}
    host.fake.check_runs.append(dict(theirs))

    host.fake.fail_after("POST .*/check-runs")
    with pytest.raises(ServiceError, match="502"):
        poster.set_check(request, Check(CheckState.PENDING, "Reviewing."))
    for state, shown, runs in (
        ("pending", "pending", 1),
        ("error", "failed", 1),
        ("pending", "pending", 2),
        ("failed", "failed", 2),
        ("passed", "passed", 2),
    ):
        poster.set_check(request, Check(CheckState(state), state, "https://o.test/1"))
        assert host.status(1) == Status(shown, state, "https://o.test/1")
        assert len(host.fake.check_runs) - 1 == runs
    assert (host.fake.check_runs[0], host.fake.statuses) == (theirs, [])
    host.fake.fail("PATCH .*/check-runs", 403)
    with pytest.raises(ServiceError, match="Checks: write"):
        poster.set_check(request, PASSED)


def test_a_status_is_posted_whatever_characters_it_has(github_host, poster_for):
    poster, request = opened(github_host, poster_for)
    poster.set_check(request, Check(CheckState.ERROR, "模型 \N{BUG} failed"))
    assert github_host.status(1) == Status("error", "模型 \ufffd failed")


def test_a_thread_is_found_on_a_later_page_and_left_open_if_forbidden(github_host, poster_for):
    host, (poster, request) = github_host, opened(github_host, poster_for)
    poster.post_review(request, "Body", [finding(line, line) for line in (5, 6, 7)])
    *_, last, review = poster.comments(1)
    host.fake.may_resolve = False
    assert not poster.resolve(1, last)
    host.fake.may_resolve = True
    assert (poster.resolve(1, last), poster.resolve(1, review)) == (True, False)
    assert [comment.resolved for comment in host.line_comments(1)] == [False, False, True]
    poster.edit(1, review, "Other")
    assert host.reviews(1)[0].body == "Other"
    host.fake.limit(0, resource="graphql")
    with pytest.raises(RateLimited):
        poster.resolve(1, last, False)


def test_drafts_of_the_accounts_own_are_not_listed(github_host, poster_for):
    host, (poster, _) = github_host, opened(github_host, poster_for)
    host.fake.review(1, "Not yet", host.bot, "PENDING")
    host.fake.comment(1, "Not yet", host.bot, pull_request_review_id=host.fake.reviews[0]["id"])
    assert (poster.comments(1), poster.issue(1)) == ([], None)


def test_a_422_that_is_not_about_a_line_may_be_tried_later(github_host, poster_for):
    host, (poster, request) = github_host, opened(github_host, poster_for)
    # The commit that was reviewed is no longer in the request.
    host.rebase(1)
    for said in None, "User can only have one pending review", "was submitted too quickly":
        host.fake.on_request = said and (lambda _, said=said: unprocessable(said))
        with pytest.raises(ServiceError) as refused:
            poster.post_review(request, "Body", [finding("a", 5)])
        assert refused.value.is_passing
        assert not isinstance(refused.value, BadPosition)
    assert isinstance(refused.value, RateLimited)
