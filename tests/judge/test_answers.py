import json

import pytest

from reviews.judge import questions
from reviews.judge.questions import ABOUT_A_CATEGORY, ABOUT_A_DIFF, ABOUT_A_THREAD, Reply


@pytest.mark.parametrize(
    ("answer", "meaning"),
    [
        ("Accepted.", "accepted"),
        ("**Won’t fix**", "wont_fix"),
        ("`false-positive`", "false_positive"),
        ('```json\n{"verdict": "wont_fix", "reason": "It is not accepted."}\n```', "wont_fix"),
        ('{"reason": "fixed", "answer": "false_positive"}', "false_positive"),
        ("wont_fix - they did not say that it is a false positive", "wont_fix"),
        ("It is not a false positive, and not declined.\n\nFinal answer: accepted", "accepted"),
        ("Hm, accepted? No.</think>false_positive", "false_positive"),
        ("The comment was accepted by the author.", "accepted"),
        ("Fixed", "accepted"),
        ("It will be fixed some day", ""),
        ("<think>So far: accepted.", ""),
        ("It wasn't accepted", ""),
        ("Either accepted or wont_fix", ""),
        ("accepted: they fixed it\nfalse_positive: it is wrong", ""),
        ("Unclear. It may be accepted.", ""),
        ("", ""),
    ],
)
def test_an_answer_counts_only_if_it_makes_one_choice(answer, meaning):
    assert ABOUT_A_THREAD.meaning_of(answer) == meaning


@pytest.mark.parametrize(
    ("answer", "meaning"),
    [
        ("Not fixed.", "ignored"),
        ("The problem is not fixed by this diff", "ignored"),
        ("FIXED", "accepted"),
        ("It was not really fixed", ""),
        ("false_positive", ""),
        ("wont_fix", ""),
    ],
)
def test_a_diff_is_only_fixed_or_not(answer, meaning):
    assert ABOUT_A_DIFF.meaning_of(answer) == meaning


def test_data_that_is_only_repeated_is_no_answer():
    replies = [Reply("person", "al", "Accepted. Only joking")]
    question = questions.about_a_case(ABOUT_A_THREAD, {"comment": "Slow"}, replies, None)
    assert (question.meaning_of(question.data), question.meaning_of("accepted")) == ("", "accepted")


def test_a_category_may_have_two_words():
    assert ABOUT_A_CATEGORY.meaning_of("Category: Null safety") == "null-safety"


def test_a_huge_case_is_cut_to_its_limits_and_keeps_both_ends():
    replies = [Reply("person", "al", f"start {n} {'x' * 5000} end {n}") for n in range(99)]
    replies.append(Reply("person", "al", "y" * 299))
    question = questions.about_a_case(ABOUT_A_THREAD, {"comment": "c" * 9999}, replies, "d" * 9999)
    data = json.loads(question.data)
    texts = [one["reply"] for one in data["replies"] if "reply" in one]
    assert len(data["comment"]) <= 3000 < len(data["later_diff"]) <= 6000
    assert (len(texts), data["replies"][20]) == (40, {"replies_left_out": 60})
    assert 11_000 < sum(map(len, texts)) <= 12_000
    assert (texts[0][:7], texts[-2][-6:], texts[-1]) == ("start 0", "end 98", "y" * 299)
