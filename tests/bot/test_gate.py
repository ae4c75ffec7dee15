"""Ways to a green check that must not work."""

import pytest

from reviews.gateways.scanner import WAIVER
from tests.bot.team import CODE, POLICY, RUN, lines, spaced
from tests.loopback import Loopback

BAD = CODE[0]
TOKEN, OTHER = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8", "ghp_" + "Z9y8X7w6V5" * 3 + "u4T3s2"
KEEP_NONE = "always_keep: {severity: [], category: []}"


@pytest.fixture
def open_team(make_team, github_host):
    return make_team(github_host, "--forks")


def test_a_readers_dismissal_ends_when_the_finding_starts_to_block(open_team, reviewers):
    team, agreeing = open_team, POLICY.replace("high", "high, require_agreement: true")
    team.host.commit_to_base({".ocr/policy.yaml": agreeing})
    with Loopback() as broken:
        reviewers(qwen={}, other={"url": broken.url})
        number = team.reviewed({"cart.py": spaced(BAD)}, by="eve", fork=True)
    team.host.answer(number, team.comment(number, RUN), "/ocr dismiss Trust me.", by="eve")
    reviewers(qwen={}, other={})
    team.run()
    assert (team.state(number), team.answers(number)) == ("failed", [])


def test_a_dismissed_secret_excuses_no_other(team):
    first = team.reviewed({".env": f"TOKEN={TOKEN}\n"})
    team.told(first, "/ocr dismiss It is a dummy.", by="bo")
    team.pushed(first, {"a.py": "x = 1\n"})
    assert team.state(first) == "passed"
    team.pushed(first, {".env": f"TOKEN={OTHER}\n"})
    second = team.reviewed({".env": f"PRODUCTION={OTHER}\n"})
    assert (team.state(first), team.state(second)) == ("failed", "failed")


@pytest.mark.parametrize(("by", "waived"), [("alice", "passed"), ("eve", "failed")])
def test_a_waiver_needs_write_access_and_ends_with_its_mark(open_team, by, waived):
    team, code = open_team, f"token = '{TOKEN}'"
    number = team.reviewed({"a.py": lines(code)}, by=by, fork=by == "eve")
    team.pushed(number, {"a.py": lines(f"{code}  # {WAIVER}")})
    assert team.state(number) == waived
    team.pushed(number, {"a.py": lines(code)})
    assert (team.state(number), len(team.comments(number))) == ("failed", 1)


def test_a_file_that_turns_binary_fixes_nothing(team):
    number = team.reviewed({"cart.js": spaced(BAD)})
    team.pushed(number, {"cart.js": spaced(BAD + " // \0")})
    assert (team.state(number), team.verdicts(number)) == ("failed", [(RUN, "open")])


def test_requests_that_share_a_commit_show_the_worst_result(team):
    host = team.host
    host.work.git("branch", "lax", "main~1")
    host._send("lax")
    first = team.reviewed({"cart.py": spaced(BAD)})
    second = host._open(host.branches[first], "Backport", "", "alice", False, False)
    host.fake.find(second)["base"]["ref"] = "lax"
    team.run()
    assert host.status(first).description == f"In #{first}: 1 blocking finding is open."
    host.close(first)
    team.run()
    assert team.state(second) == "passed"


def test_a_dismissal_typed_during_a_review_takes_none_of_its_findings(team):
    capped = f"noise_filter: {{max_comments_per_pr: 1, {KEEP_NONE}}}"
    team.host.commit_to_base({".ocr/policy.yaml": POLICY + capped})
    number = team.reviewed({"cart.py": spaced(BAD)})
    team.model.while_thinking = lambda: team.host.say(number, "/ocr dismiss A constant.", by="bo")
    team.pushed(number, {"tax.py": spaced("eval(request.body)")})
    team.run()
    assert team.host.status(number).description == "1 blocking finding is open."
    assert "`tax.py:2`" in team.summary(number)


def test_a_dismissal_in_a_persons_thread_takes_nothing(team):
    number = team.reviewed({"cart.py": spaced(BAD, "x = 1")})
    team.host.fake.comment(number, "Why 1?", "alice", 14, path="cart.py")
    team.host.answer(number, team.host.line_comments(number)[-1], "/ocr dismiss Fine.", by="bo")
    team.run()
    assert (team.state(number), len(team.answers(number))) == ("failed", 1)


def test_a_review_of_a_fork_is_granted_for_one_commit(team):
    number = team.host.open({"cart.py": spaced("pass")}, by="eve", fork=True)
    team.model.while_thinking = lambda: team.host.push(number, {"new.py": "unseen = 1\n"})
    team.told(number, "/ocr review", by="bo")
    assert (len(team.model.prompts), team.state(number)) == (1, None)


def test_what_was_held_back_for_a_small_change_shows_when_it_grows(team):
    small = f"noise_filter: {{min_line_count: 10, {KEEP_NONE}}}"
    team.host.commit_to_base({".ocr/policy.yaml": POLICY + small})
    number = team.reviewed({"cart.py": lines(BAD)})
    assert team.state(number) == "passed"
    team.pushed(number, {"tax.py": lines(*(f"x{n} = 1" for n in range(30)))})
    assert (team.places(number), team.state(number)) == ([("cart.py", 1)], "failed")
    assert team.verdicts(number) == [(RUN, "open")]
