"""When the forge, the model, git or the policy fails: nothing is lost, doubled or green."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from reviews.bot.change import Change
from reviews.bot.models import BotFinding, BotRun
from reviews.bot.telling import publishing
from reviews.models import Connection, Delivery, Repository
from reviews.services import connections
from reviews.services.connections import forge_client
from tests.bot.team import CODE, NAME, POLICY, RUN, ZERO, lines, spaced
from tests.loopback import Loopback, Reply

FILES = {"cart.py": spaced(*CODE)}
REVIEW = r"POST .*/(reviews|bulk_publish)$"
PATTERN = "patterns: [{id: no-tmp, regex: tmp, severity: low, message: No tmp.}]\n"


@pytest.fixture
def alerts(db):
    with Loopback() as hook:
        hook.routes["POST /hook"] = {}
        connections.save(Connection(kind="alerts"), "tests", url=f"{hook.url}/hook")
        yield lambda: [one.payload["event"] for one in Delivery.objects.filter(kind="alert")]


@pytest.mark.parametrize("write", [REVIEW, r"POST .*/(comments|/?\d+/notes)$", "POST .*/statuses/"])
@pytest.mark.parametrize("fault", ["fail", "fail_after"])
def test_a_write_with_no_answer_happens_once(make_team, stand_in_host, write, fault):
    team = make_team(stand_in_host)
    getattr(stand_in_host.fake, fault)(write, 502, times=1)
    number = team.reviewed(FILES)
    assert not (stand_in_host.fake.faults or stand_in_host.fake.late_faults)
    assert (len(team.comments(number)), len(team.model.prompts)) == (3, 1)
    assert team.summary(number).count("cart.py:") == 3
    assert team.state(number) == "failed"


def test_a_write_in_doubt_is_given_time_to_show(team, monkeypatch):
    held, slept = [], []

    def hold_back(request):
        if request.path.endswith("/reviews") and request.method == "POST" and not held:
            held.append(request)
            return Reply({}, 504)
        return None

    def arrive(seconds):
        if seconds > 5:
            slept.append(team.host.fake.reply(held[0]))

    monkeypatch.setattr(publishing, "DOUBT_SECONDS", 60)
    monkeypatch.setattr(publishing.time, "sleep", arrive)
    team.host.fake.on_request = hold_back
    number = team.reviewed(FILES)
    assert (len(slept), len(team.host.reviews(number)), len(team.comments(number))) == (1, 1, 3)


def test_a_copy_that_arrives_even_later_is_deleted(team):
    number = team.reviewed(FILES)
    team.host.fake.reply(team.host.fake.sent(REVIEW)[0])
    assert len(team.comments(number)) == 6
    team.run()
    assert len(team.comments(number)) == 3


def test_a_refused_line_goes_to_the_summary(make_team, stand_in_host):
    def refuse(request):
        is_review = request.path.endswith(("/reviews", "/draft_notes"))
        if is_review and request.method == "POST" and ZERO.encode() in request.body:
            if stand_in_host.kind == "github":
                return Reply({"errors": ["Line could not be resolved"]}, 422)
            return Reply({"message": "line_code must be a valid line code"}, 400)
        return None

    team = make_team(stand_in_host)
    stand_in_host.fake.on_request = refuse
    number = team.reviewed(FILES)
    team.run()
    assert team.places(number) == [("cart.py", 2), ("cart.py", 26)]
    assert f"`{BotFinding.objects.get(place='summary').key}`): {ZERO}" in team.summary(number)


def test_one_refused_line_among_many_costs_no_other_its_comment(team):
    def refuse(request):
        is_bad = request.path.endswith("/reviews") and ZERO.encode() in request.body
        return Reply({"errors": ["Line could not be resolved"]}, 422) if is_bad else None

    team.host.fake.on_request = refuse
    number = team.reviewed({"cart.py": lines(CODE[1], *(f"tmp{n} = {n}" for n in range(44)))})
    assert (len(team.comments(number)), team.summary(number).count("cart.py:")) == (44, 45)


def test_a_deleted_comment_is_written_out_in_the_summary(team):
    number = team.reviewed(FILES)
    gone = f"/repos/{team.host.project}/pulls/comments/{team.comment(number, RUN).id}"
    with forge_client(team.repo.forge) as forge:
        forge.call("DELETE", gone)
    team.run()
    assert (len(team.comments(number)), team.state(number)) == (2, "failed")
    assert f"`{BotFinding.objects.get(level='blocking').key}`): {RUN}" in team.summary(number)


def test_a_deleted_request_is_not_tried_for_ever(team):
    number = team.reviewed(FILES)
    team.host.close(number)
    team.host.fake.fail(rf"GET .*/pulls/{number}$", 404, times=1)
    team.run()
    assert list(team.repo.bot_requests.values_list("is_open", "failures")) == [(False, 0)]


def test_a_reviewer_that_times_out_is_charged(team, endpoint, reviewers):
    reviewers(qwen={"timeout_seconds": 0.1})
    endpoint.fail("completions", 0, times=99)
    team.reviewed(FILES)
    for _ in range(3):
        team.run()
    assert [run.tokens > 100 for run in BotRun.objects.all()] == [True] * 3


def test_lines_are_checked_against_the_diff_first(make_team, host):
    team = make_team(host)
    body = [CODE[0], *(f"x{n} = {n}" for n in range(6)), CODE[2], "y = 1"]
    host.commit_to_base({"cart.py": spaced("\n    ".join(body))})
    number = team.reviewed({"cart.py": spaced("\n    ".join([*body[:-2], "z = 0", *body[-2:]]))})
    assert team.places(number) == [("cart.py", 10)]
    assert RUN in team.summary(number)
    assert team.state(number) == "failed"


def test_retry_after_is_obeyed(make_team, stand_in_host):
    team, fake = make_team(stand_in_host), stand_in_host.fake
    fake.fail(REVIEW, 429, times=1, Retry_After=120)
    first, second = stand_in_host.open(FILES), stand_in_host.open(FILES)
    team.run()
    calls = len(fake.requests)
    team.run()
    assert (len(fake.requests), team.comments(first)) == (calls, [])
    assert "limits requests until" in team.warned.getvalue()
    Connection.objects.update(blocked_until=timezone.now())
    team.run()
    assert [len(team.comments(first)), len(team.comments(second))] == [3, 3]
    assert len(team.model.prompts) == 2


def test_a_token_that_cannot_set_a_status_still_comments(team, alerts):
    team.host.fake.fail("POST .*/statuses/", 403, times=9)
    number = team.reviewed(FILES)
    assert (len(team.comments(number)), alerts()) == (3, ["bot_failed"])
    assert "403" in team.repo.bot_requests.get().error


def test_a_failed_review_says_so_runs_the_patterns_and_alerts(team, endpoint, alerts):
    team.host.commit_to_base({".ocr/policy.yaml": POLICY + PATTERN})
    endpoint.fail("completions", 401, times=1)
    number = team.reviewed(FILES)
    assert (team.state(number), alerts()) == ("error", ["review_failed"])
    assert team.comment(number, "No tmp.").line == 26
    assert "The reviewer qwen failed" in team.summary(number)
    assert "401" in BotRun.objects.get().reviewers["qwen"]
    assert "401" not in team.summary(number).replace(team.host.head(number)[:7], "")
    team.run()
    assert (team.comment(number, RUN).line, team.state(number)) == (2, "failed")
    assert "What was not reviewed" not in team.summary(number)


def test_answers_that_cannot_be_read_are_paid_for_three_times(team, endpoint):
    endpoint.answer = lambda asked: "Looks good to me!"
    number = team.reviewed(FILES)
    for _ in range(4):
        team.run()
    assert (len(endpoint.requests), team.state(number)) == (3, "error")


def test_one_reviewer_of_two_is_a_partial_review(team, reviewers):
    with Loopback() as broken:
        reviewers(qwen={}, other={"url": broken.url})
        number = team.reviewed({"cart.py": spaced(CODE[2])})
    assert (BotRun.objects.get().state, team.state(number)) == ("partial", "error")
    assert team.comment(number, NAME)


def test_a_broken_policy_fails_the_review_until_it_is_mended(team):
    team.host.commit_to_base({".ocr/policy.yaml": "schema: 1\nmodes: {gate: {fail_on: loud}}\n"})
    number = team.reviewed(FILES)
    assert (team.state(number), team.model.prompts) == ("error", [])
    assert ".ocr/policy.yaml on main cannot be used" in team.summary(number)
    team.host.commit_to_base({".ocr/policy.yaml": POLICY})
    team.run()
    assert team.state(number) == "failed"


def test_a_change_that_git_cannot_fetch_is_not_silent(team, tmp_path):
    Repository.objects.update(source=str(tmp_path / "gone"))
    number = team.reviewed(FILES)
    assert team.state(number) == "error"
    assert "could not be read from git" in team.summary(number)
    assert str(tmp_path) not in team.summary(number)


def test_the_daily_budget_stops_the_model_until_the_next_day(make_team, github_host):
    team = make_team(github_host, "--daily-tokens=5000")
    team.reviewed(FILES)
    BotRun.objects.update(tokens=4900)
    number = team.reviewed(FILES)
    team.run()
    assert (len(team.model.prompts), team.state(number), BotRun.objects.count()) == (1, "error", 2)
    assert "the daily token budget is spent" in team.summary(number)
    BotRun.objects.update(started_at=timezone.now() - timedelta(days=1))
    BotRun.objects.exclude(retry_at=None).update(retry_at=timezone.now())
    team.run()
    assert (len(team.comments(number)), team.state(number)) == (3, "failed")


def test_a_database_from_before_the_review_posts_nothing_twice(team):
    number = team.reviewed(FILES)
    team.host.answer(number, team.comment(number, RUN), "/ocr dismiss It is a constant.")
    team.run()
    team.repo.bot_requests.all().delete()
    team.run()
    assert (team.state(number), team.answers(number)) == ("passed", [])
    assert (len(team.model.prompts), len(team.comments(number))) == (2, 3)
    assert (len(team.host.fake.sent(REVIEW)), team.summary(number).count("cart.py:")) == (1, 2)


def test_a_slow_fetch_holds_up_no_other_repository(db, monkeypatch):
    both_fetching = threading.Barrier(2)
    monkeypatch.setattr(Change, "_fetch", lambda *_: both_fetching.wait(timeout=20))

    def fetch(pk):
        with closing(connection):
            return Change(Repository(pk=pk, source="/shop"), None).clone.name

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(fetch, [1, 2])) == ["1.git", "2.git"]
