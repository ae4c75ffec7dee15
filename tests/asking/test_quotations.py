"""What counts as a quotation of a text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.asking.quotations import find, is_long_enough, plain, quoted_in

TEXT = plain(
    "## Why\n\nIt’s **unsafe to call** `get_user` here, see [the “docs”](https://x.example/a).\n"
    "We do not\nuse Redis for sessions. We can't go back.\n\n- 这里不需要加锁，因为只有一个线程。"
)


@pytest.mark.parametrize(
    "quotation",
    [
        "It's unsafe to call get_user here",
        "It’s  **unsafe**\nto call `get_user`",
        'here, see the "docs".',
        "see [the “docs”](https://other.example)",
        "不需要加锁， 因为只有一个线程",
    ],
)
def test_whitespace_quotes_and_marks_may_differ(quotation):
    assert find(quotation, TEXT)


@pytest.mark.parametrize(
    "quotation",
    [
        "it's unsafe to call get_user",
        "It's unsafe to call ... here",
        "We do use Redis for sessions",
        "safe to call get_user here",
        "do not use Redis for session",
        "for sessions. We can",
        "不需要加锁,因为只有一个线程",
        "** `` **",
    ],
)
def test_nothing_else_may(quotation):
    assert find(quotation, TEXT) is None


def test_the_sources_own_words_come_back_in_their_whole_sentence():
    assert find("use Red is for *sessions*", TEXT) == ("We do not ", "use Redis for sessions", ".")
    assert find("需要加锁", TEXT) == ("这里不", "需要加锁", "，因为只有一个线程。")


def test_a_few_words_are_no_evidence():
    assert not any(map(is_long_enough, ["Done.", "for the sessions", "不需要加锁", "_ _ _ _ , ."]))
    assert all(map(is_long_enough, ["use Redis for sessions", "因为只有一个线程"]))


@pytest.mark.parametrize(
    ("claim", "quoted"),
    [
        ("It's the users' wish, and they don't mind.", []),
        ('They call it "too slow," and ‘it’s bad’.', ["too slow", "it's bad"]),
        ("他说「不需要」，用了`lock`和‘单线程’。", ["不需要", "lock", "单线程"]),
        ("José's `lock`'s owner said so.", ["lock"]),
        ("They said “never again", ["never again"]),
    ],
)
def test_quoted_words_are_told_from_apostrophes(claim, quoted):
    assert list(quoted_in(claim)) == quoted


@given(st.text("ab *`.\n锁'", max_size=12), st.text("ab *`.\n锁'", max_size=40))
def test_what_is_shown_is_always_in_the_text(quotation, markdown):
    text = plain(markdown)
    if found := find(quotation, text):
        assert found.quote
        assert "".join(found) in text.replace("\n", " ")


@given(st.lists(st.text("ab锁", min_size=1, max_size=4), min_size=3, max_size=6))
def test_words_that_are_in_the_text_are_always_found(words):
    quotation = " ".join(words[1:])
    assert find(quotation, plain(f"Start {quotation} end")).quote == quotation
