"""What a push costs, and what becomes of the findings that came before it."""

import shutil

import pytest

from reviews.queries.clones import clone_path
from tests.bot.team import CODE, NAME, POLICY, RUN, ZERO, lines, rows_in, spaced

BAD, SAFE = CODE[0], "total = int(text)"


def test_a_push_sends_only_what_it_changed(team):
    number = team.reviewed({"cart.py": spaced(*CODE), "tax.py": "rate = 2\n"})
    team.pushed(number, {"cart.py": spaced(*CODE, "tmp = 4")})
    new = [(path, text) for path, _, sign, text in rows_in(team.model.prompts[1]) if sign == "+"]
    assert ("cart.py", "    tmp = 4") in new
    assert not any(BAD in text or path == "tax.py" for path, text in new)
    assert [line for _, line in team.places(number)] == [2, 14, 26, 38]


def test_a_rebase_or_a_rename_costs_no_model_call(team):
    team.host.commit_to_base({"cart.py": spaced("pass", "pass")})
    number = team.reviewed({"cart.py": spaced("pass", BAD), "tax.py": spaced(CODE[1])})
    team.host.commit_to_base({"cart.py": "import os\n\n" + spaced("pass", "pass")})
    team.host.rebase(number)
    team.run()
    team.pushed(number, {"tax.py": None, "vat.py": spaced(CODE[1])})
    assert len(team.model.prompts) == 1
    assert (len(team.comments(number)), team.state(number)) == (2, "failed")
    assert "`cart.py:16`" in team.summary(number)
    assert "`vat.py:2`" in team.summary(number)


def test_taking_a_line_back_is_reviewed(team):
    number = team.reviewed({"cart.py": lines("def f():", "    check()", "    pay()")})
    team.pushed(number, {"cart.py": lines("def f():", "    pay()")})
    assert "pay()" in team.model.prompts[1]


@pytest.mark.parametrize(
    "code",
    [
        spaced("total  =  eval(text)"),
        spaced(f"{BAD}  # Trusted."),
        spaced("pass", "pass", BAD),
    ],
    ids=["formatted", "edited", "moved"],
)
def test_a_fault_that_is_still_there_keeps_blocking(team, code):
    number = team.reviewed({"cart.py": spaced(BAD)})
    team.pushed(number, {"cart.py": code})
    assert (len(team.comments(number)), team.state(number)) == (1, "failed")


@pytest.mark.parametrize(
    ("again", "comments"),
    [
        ({}, 1),
        ({"line_start": 3, "line_end": 3}, 1),
        ({"category": "style", "message": "Guard `count`."}, 1),
        ({"severity": "high", "message": "Guard `count`."}, 1),
        ({"severity": "high"}, 2),
        ({"category": "performance"}, 2),
    ],
)
def test_other_words_for_the_same_fault_are_no_new_comment(team, again, comments):
    first = team.model.faults["/ count"] | {"message": "This fails when `count` is 0."}
    team.model.faults["/ count"] = first
    number = team.reviewed({"cart.py": spaced(CODE[1])})
    team.model.faults["/ count"] = first | {"message": "Something else."} | again
    team.told(number, "/ocr review")
    assert (len(team.model.prompts), len(team.comments(number))) == (2, comments)
    assert team.state(number) == ("failed" if "severity" in again else "passed")


def test_a_new_fault_in_place_of_the_old_one_is_posted(team):
    number = team.reviewed({"cart.py": spaced(BAD)})
    team.model.faults["system("] = team.model.faults["eval("] | {"message": "Shell injection."}
    team.pushed(number, {"cart.py": spaced("total = system(text)")})
    assert "Fixed" in team.comment(number, RUN).body
    assert "**Blocking**" in team.comment(number, "Shell injection.").body


def test_the_same_mistake_on_the_next_line_is_posted(team):
    number = team.reviewed({"cart.py": lines("tmp = 1")})
    team.pushed(number, {"cart.py": lines("tmp = 1", "tmp = 2")})
    assert team.places(number) == [("cart.py", 1), ("cart.py", 2)]


def test_asking_until_the_model_is_silent_clears_nothing(team):
    number = team.reviewed({"cart.py": spaced(BAD)})
    team.model.faults.clear()
    team.model.calls_all_fixed = True
    team.told(number, "/ocr review")
    assert team.state(number) == "failed"
    team.pushed(number, {"cart.py": spaced(f"check(text)\n    {BAD}")})
    assert team.state(number) == "passed"


def test_a_fix_that_is_undone_blocks_again_in_the_same_comment(team):
    number = team.reviewed({"cart.py": spaced(BAD)})
    team.pushed(number, {"cart.py": spaced(SAFE)})
    assert team.verdicts(number) == [(RUN, "accepted")]
    assert "/ocr dismiss" not in team.comment(number, RUN).body
    team.model.faults.clear()
    team.pushed(number, {"cart.py": spaced(BAD)})
    comment = team.comment(number, RUN)
    assert ("**Blocking**" in comment.body, comment.resolved) == (True, False)
    assert (team.state(number), team.verdicts(number)) == ("failed", [(RUN, "open")])


def test_a_fix_on_other_lines_is_seen_when_a_review_is_asked_for(team):
    number = team.reviewed({"cart.py": spaced("pass", "pass", BAD)})
    team.model.faults, team.model.calls_all_fixed = {}, True
    team.pushed(number, {"cart.py": spaced("text = checked(text)", "pass", BAD)})
    assert "`/ocr review` has it checked" in team.summary(number)
    team.told(number, "/ocr review")
    assert (team.state(number), team.verdicts(number)) == ("passed", [(RUN, "accepted")])


def test_putting_back_what_was_removed_ends_the_finding(team):
    team.host.commit_to_base({"cart.py": spaced("check()\n    pay()", "pass", "pass")})
    team.model.faults = {"pay()": team.model.faults["eval("]}
    number = team.reviewed({"cart.py": spaced("pay()", "pass", "x = 1")})
    assert team.state(number) == "failed"
    team.pushed(number, {"cart.py": spaced("check()\n    pay()", "pass", "x = 1")})
    assert team.state(number) == "passed"


def test_code_that_moves_to_another_file_takes_its_finding_along(team):
    code = "total = eval(request.body)"
    number = team.reviewed({"cart.py": spaced(code, "pass")})
    team.pushed(number, {"cart.py": spaced("pass", "pass"), "tax.py": lines("import os", code)})
    assert (len(team.comments(number)), team.verdicts(number)) == (1, [(RUN, "open")])
    assert "`tax.py:2`" in team.summary(number)


@pytest.mark.parametrize("is_dismissed", [True, False])
def test_a_finding_that_has_ended_hides_no_new_one(team, is_dismissed):
    number = team.reviewed({"cart.py": spaced("total = eval('1')", "pass", "pass")})
    team.told(number, "/ocr dismiss It is a constant." if is_dismissed else "Thanks.")
    team.pushed(number, {"cart.py": spaced("total = 1", "pass", "pass")})
    team.pushed(number, {"cart.py": spaced("total = 1", "pass", "eval(request.body)")})
    assert (team.state(number), len(team.comments(number))) == ("failed", 2)


@pytest.mark.parametrize("fails_first", [0, 1])
def test_a_pattern_and_a_model_that_agree_have_one_comment(team, endpoint, fails_first):
    pattern = "patterns: [{id: no-eval, regex: eval, severity: medium, category: security}]\n"
    team.host.commit_to_base({".ocr/policy.yaml": POLICY + pattern})
    endpoint.fail("completions", 401, times=fails_first)
    number = team.reviewed({"cart.py": spaced(BAD)})
    team.pushed(number, {"tax.py": "rate = 2\n"})
    team.pushed(number, {"tax.py": "rate = 3\n"})
    [comment] = team.comments(number)
    assert ("**Blocking**" in comment.body, team.state(number)) == (True, "failed")


def test_a_file_that_is_too_large_is_finished_in_steps(team, reviewers):
    reviewers({"token_budget": 1000, "max_requests": 2})
    number = team.reviewed({"big.py": lines(*(f"value_{n} = {n}" for n in range(400)))})
    assert team.state(number) == "error"
    team.told(number, "/ocr review")
    sent = [n for prompt in team.model.prompts for _, n, sign, _ in rows_in(prompt) if sign == "+"]
    assert (sent, team.state(number)) == (list(range(1, 401)), "passed")


def test_a_line_that_no_review_can_hold_names_the_way_out(team):
    number = team.reviewed({"logo.svg": "M1 2 " * 10_000 + "\n", "a.py": "x = 1\n"})
    team.told(number, "/ocr review")
    assert team.host.status(number).description == "The review is not complete."
    assert "`ignore_files`" in team.summary(number)
    team.host.commit_to_base(
        {".ocr/policy.yaml": POLICY + "noise_filter: {ignore_files: ['*.svg']}"}
    )
    team.told(number, "/ocr review")
    assert (team.state(number), len(team.model.prompts)) == ("passed", 1)


def test_an_edit_that_no_reviewer_saw_fixes_nothing(team, endpoint):
    number = team.reviewed({"cart.py": spaced(BAD)})
    endpoint.fail("completions", 400, times=1)
    team.pushed(number, {"cart.py": spaced(SAFE)})
    assert team.host.status(number).description == "1 blocking finding is open. The review failed."
    team.pushed(number, {"cart.py": spaced(BAD)})
    assert team.host.status(number).description == "1 blocking finding is open."


def test_a_deleted_file_unblocks_and_is_no_acceptance(team):
    number = team.reviewed({"cart.py": spaced(BAD), "tax.py": "rate = 2\n"})
    team.pushed(number, {"cart.py": None})
    assert (team.state(number), team.verdicts(number)) == ("passed", [(RUN, "open")])


def test_findings_are_followed_when_the_clone_has_lost_their_commit(team):
    number = team.reviewed({"cart.py": spaced(BAD, CODE[1])})
    team.host.rebase(number)
    shutil.rmtree(clone_path(team.repo))
    team.pushed(number, {"cart.py": "import os\n" + spaced(BAD, "mean = 1")})
    assert "Fixed" in team.comment(number, ZERO).body
    assert "`cart.py:3`" in team.summary(number)


def test_a_newer_push_cancels_the_review(team):
    number = team.host.open({"cart.py": spaced(BAD)})

    def push_once():
        team.model.while_thinking = lambda: None
        team.host.push(number, {"cart.py": spaced(SAFE, CODE[2])})

    team.model.while_thinking = push_once
    team.run()
    runs = team.repo.bot_runs.order_by("id").values_list("state", "tokens")
    assert list(runs) == [("cancelled", 120), ("complete", 120)]
    assert (team.verdicts(number), team.state(number)) == ([(NAME, "open")], "passed")


def test_a_refusal_holds_in_the_next_request_unless_it_would_open_the_gate(team):
    files = {"cart.py": spaced(BAD, CODE[2])}
    first = team.reviewed(files)
    for words in RUN, NAME:
        team.host.answer(first, team.comment(first, words), "False positive, it is ours.", by="eve")
    second = team.reviewed(files)
    told = [row for row in team.model.prompts[1].split("\n") if "do not raise it again" in row]
    assert [NAME in row and "it is ours" in row for row in told] == [True]
    assert "Refused in a reply: 1 finding." in team.summary(first)
    assert (NAME in team.summary(first), RUN in team.summary(first)) == (False, True)
    assert (team.places(second), team.state(second)) == ([("cart.py", 2)], "failed")
    team.told(second, "/ocr dismiss The text is a constant.", by="bo")
    third = team.reviewed(files)
    assert (team.places(third), team.state(third)) == ([], "passed")


def test_a_pattern_is_raised_once_and_marked_when_it_stops_matching(team):
    pattern = "patterns: [{id: no-print, regex: 'print\\(', severity: high, message: No print.}]\n"
    team.host.commit_to_base({".ocr/policy.yaml": POLICY + pattern})
    number = team.reviewed({"cart.py": lines("print(1)", "print(2)")})
    team.pushed(number, {"cart.py": lines("import os", "log(1)", "print(2)")})
    assert ["Fixed" in comment.body for comment in team.comments(number)] == [True, False]
    assert team.verdicts(number) == [("No print.", "accepted"), ("No print.", "open")]
