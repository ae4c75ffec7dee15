"""What the posters do when GitHub or GitLab fails, refuses or asks for a pause."""

import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import httpx
import pytest

from reviews.forges.posting import BadPosition, Check, CheckState
from reviews.gateways import http
from reviews.gateways.http import RateLimited, ServiceError
from tests.bot.test_posters import AFTER, BEFORE, finding
from tests.servers import eventually

pytestmark = pytest.mark.django_db

PUBLISH, SAY = r"POST .*/(reviews|bulk_publish)$", r"POST .*/(comments|notes)$"
PASSED = Check(CheckState.PASSED, "No findings.")


def opened(host, poster_for, **how):
    """The poster, and a request that adds the lines 5 to 7."""
    host.commit_to_base({"cart.py": BEFORE})
    number, poster = host.open({"cart.py": AFTER}), poster_for(host.connect(**how))
    return poster, poster.request(number)


def test_what_was_added_before_a_server_error_is_not_sent_again(stand_in_host, poster_for):
    host, (poster, request) = stand_in_host, opened(stand_in_host, poster_for)
    faults = [(500, {}), (502, {}), (503, {}), (503, {"Retry_After": 0})]
    for count, (status, headers) in enumerate(faults, 1):
        for pattern, write, args in (
            (PUBLISH, poster.post_review, (request, "Body", [finding(count, 5)])),
            (SAY, poster.say, (1, "Summary")),
        ):
            host.fake.fail_after(pattern, status, **headers)
            with pytest.raises(ServiceError) as failed:
                write(*args)
            assert not failed.value.is_refusal
            assert len(host.fake.sent(pattern)) == count
    kinds = [comment.kind for comment in poster.comments(1)]
    assert kinds.count("inline") == kinds.count("conversation") == len(faults)


def test_what_was_added_but_not_answered_is_not_sent_again(stand_in_host, poster_for):
    host, (poster, _) = stand_in_host, opened(stand_in_host, poster_for)
    host.fake.fail_after(SAY, 0)
    poster.client.client.timeout = httpx.Timeout(30, read=0.05)
    with pytest.raises(ServiceError, match="did not answer") as failed:
        poster.say(1, "Summary")
    assert not failed.value.is_refusal
    assert len(eventually(lambda: host.conversation(1))) == len(host.fake.sent(SAY)) == 1


def test_a_short_rate_limit_is_sat_out_and_a_long_one_is_reported(
    stand_in_host, poster_for, monkeypatch
):
    host, (poster, request), waits = stand_in_host, opened(stand_in_host, poster_for), []
    monkeypatch.setattr(http, "time", SimpleNamespace(**vars(time) | {"sleep": waits.append}))
    host.fake.fail(PUBLISH, 403 if host.kind == "github" else 429, times=1, Retry_After=7)
    poster.post_review(request, "Body", [finding("a", 5)])
    assert (len(waits), len(host.line_comments(1))) == (1, 1)
    assert 0 < waits[0] <= 7

    host.fake.limit(0, seconds=900)
    with pytest.raises(RateLimited) as limited:
        poster.say(1, "Summary")
    assert limited.value.is_refusal
    assert limited.value.until > datetime.now(UTC) + timedelta(minutes=5)
    assert (len(host.fake.sent(SAY)), host.conversation(1)) == (1, [])


def test_edits_deletions_and_statuses_are_tried_again(stand_in_host, poster_for):
    host, (poster, request) = stand_in_host, opened(stand_in_host, poster_for)
    poster.say(1, "One")
    [summary] = poster.comments(1)
    for pattern in "PATCH|PUT", "POST .*/statuses/", "DELETE":
        host.fake.fail_after(pattern)
    poster.edit(1, summary, "Two")
    assert [comment.body for comment in host.conversation(1)] == ["Two"]
    poster.set_check(request, PASSED)
    poster.delete(1, summary)
    assert (host.status(1).state, host.conversation(1), host.fake.late_faults) == ("passed", [], [])


@pytest.mark.parametrize("bad", [finding("b", 25, old_last=23), finding("b", 1, path="README.md")])
def test_a_line_outside_the_diff_is_a_bad_position(stand_in_host, poster_for, bad):
    host, (poster, request) = stand_in_host, opened(stand_in_host, poster_for)
    with pytest.raises(BadPosition):
        poster.post_review(request, "Body", [finding("a", 5), bad])
    # GitHub refuses the whole review, and GitLab only that comment.
    assert [c.line for c in host.line_comments(1)] == ([] if host.kind == "github" else [5])


def test_a_review_stays_on_its_commit_and_follows_a_renamed_file(stand_in_host, poster_for):
    host = stand_in_host
    host.commit_to_base({"cart.py": BEFORE})
    number, poster = host.open({"cart.py": None, "购物 车.py": AFTER}), poster_for(host.connect())
    request = poster.request(number)
    host.push(number, {"购物 车.py": "import os\n" + AFTER})
    poster.post_review(request, "Body", [finding("a", 8, old_last=6, path="购物 车.py")])
    [posted] = host.line_comments(number)
    assert (posted.path, posted.line, posted.commit) == ("购物 车.py", 8, request.head)


def test_every_write_and_no_read_is_paced(stand_in_host, poster_for):
    host, is_paced, seen = stand_in_host, [False], set()

    @contextmanager
    def pace():
        is_paced[0] = True
        yield
        is_paced[0] = False

    def note(request):
        is_query = request.path == "/api/graphql" and request.json["query"].startswith("query")
        seen.add((request.method != "GET" and not is_query, is_paced[0]))

    poster, request = opened(host, lambda repo: poster_for(repo, pace))
    host.fake.on_request = note
    poster.post_review(request, "Body", [finding("a", 5)])
    poster.say(1, "Summary")
    [comment] = [one for one in poster.comments(1) if one.kind == "inline"]
    poster.edit(1, comment, "Fixed.")
    poster.resolve(1, comment)
    poster.delete(1, comment)
    poster.set_check(request, PASSED)
    assert seen == {(True, True), (False, False)}


def test_a_403_names_the_permission_and_an_odd_answer_is_an_error(stand_in_host, poster_for):
    host, (poster, request) = stand_in_host, opened(stand_in_host, poster_for)
    host.fake.fail("POST", 403, times=3)
    for write, args, permission in (
        (poster.post_review, (request, "Body", [finding("a", 5)]), "Pull requests: write"),
        (poster.say, (1, "Summary"), "Pull requests: write"),
        (poster.set_check, (request, PASSED), "Commit statuses: write"),
    ):
        named = permission if host.kind == "github" else "scope api, and the role Developer"
        with pytest.raises(ServiceError, match=named) as refused:
            write(*args)
        assert (refused.value.status, refused.value.is_refusal) == (403, True)
    host.fake.routes[r"GET .*/(?:pulls|merge_requests)/1"] = {"number": 1}
    with pytest.raises(ServiceError, match="cannot read"):
        poster.request(1)


def test_an_issue_that_may_not_be_shown_is_none_but_an_outage_is_an_error(
    stand_in_host, poster_for
):
    host, poster = stand_in_host, poster_for(stand_in_host.connect())
    moved = {"repository_url": f"{host.url}/api/v3/repos/acme/private"}
    hidden = moved if host.kind == "github" else {"confidential": True}
    assert poster.issue(host.add_issue("Leak", "The key", **hidden)) is None
    number = host.add_issue("Totals", "")
    host.fake.fail("/issues/", 403, times=1)
    assert (poster.issue(number), poster.issue(number).title) == (None, "Totals")
    host.fake.fail("/issues/|/permission|/members/", 502, times=6)
    for ask, about in (poster.issue, number), (poster.may_write, "alice"):
        with pytest.raises(ServiceError, match="502"):
            ask(about)
