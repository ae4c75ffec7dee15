"""Which sentence titles a comment, and what never does."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews.domain.findings.prose import clipped, sentences_of
from reviews.domain.findings.titles import MAX_TITLE_CHARS, heading_of, point_of, title_of
from reviews.domain.outcomes.gist import gist_of
from reviews.domain.outcomes.grounds import MAX_SHOWN_CHARS, passage_of

POINT = "The retry loop never releases its lock."


@pytest.mark.parametrize(
    "before",
    [
        *("and this? ", "same—", "nit: ", "Hi @alice, ", "Thanks for the quick update! ", "Why? "),
        "Hi Marco--",
        "![high](https://img.example/high.svg)\n\n",
        "> The pool is closed after every request.\n\n",
        "https://example.com/docs/locking\n\n",
        "```python\nlock.acquire(blocking timeout forever)\n```\n",
        "total = cart.total(items, tax);\n",
        "<!-- generated marker for the review tool -->\n",
        "> [!WARNING]\n> ",
        "- [ ] ",
    ],
)
def test_the_point_is_found_after_whatever_leads_up_to_it(before):
    assert point_of(f"{before}{POINT} Could you check the worker pool as well?") == POINT


@pytest.mark.parametrize(
    "comment",
    [
        *(
            "",
            "and this?",
            "same here",
            "and this @bob",
            "Same as above, thanks!",
            "同上",
            "这个呢？",
        ),
        "Is there an obvious problem that could occur here, or am I missing something?",
        "It took me a second to understand this functionality.",
        *("`hasItems`?", "https://example.com/a/b", "> The pool leaks its connections", "👍"),
        "```\nThe pool leaks its connections\n```",
        "if (user == null) { return items[0]; }",
    ],
)
def test_a_comment_may_have_no_point(comment):
    assert point_of(comment) == ""


@pytest.mark.parametrize(
    "sentence",
    [
        "Use a bounded cache (e.g. an LRU) for the sessions.",
        "Use a bounded cache, e.g. Caffeine, for the sessions.",
        "Prefer a stable key, i.e. `user.id`, for the cache.",
        "Document the trade-off of Redis vs. Memcached for sessions.",
        "Pin the client to v2.4.1 in setup.cfg for Python 3.12.",
        "The pattern `a. b? c!` matches every empty header.",
        "Validate names, paths, etc. before the upload starts.",
        "连接池在请求结束后没有释放。",
        "请把 `config.yaml` 里的超时（默认 1.5 秒。太短）调大！",
    ],
)
def test_a_sentence_is_not_cut_before_its_end(sentence):
    assert point_of(f"{sentence} Thanks.") == sentence


def test_a_chinese_point_follows_a_greeting():
    assert (
        point_of("感谢贡献！同上，这里的锁在异常时没有释放。可以吗？")
        == "这里的锁在异常时没有释放。"
    )


@pytest.mark.parametrize(
    ("sentence", "ending"),
    [
        ("The retry loop could release its lock by calling", "…"),
        ("连接池的泄漏是不是只有在", "…"),
        (POINT, ""),
    ],
)
def test_a_sentence_that_runs_into_code_says_that_it_goes_on(sentence, ending):
    assert point_of(f"{sentence}\n```\nlock.release()\n```") == sentence + ending


def test_a_sentence_that_was_wrapped_is_whole():
    first, rest = "The worker keeps the connection open while it waits for", "the next batch."
    assert point_of(f"{first}\n{rest}") == f"{first} {rest}"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Close the [indexer](1) first", "Close the indexer first"),
        ("Close the [`Indexer`](../a_(b).py 'doc') first", "Close the `Indexer` first"),
        ("Close the [indexer][1] first[^2]\n\n[1]: https://a.example", "Close the indexer first"),
        ("[![P1](https://a.example/p.svg)](https://a.example) Close it", "Close it"),
        ("先关闭[索引器](#top)，**不要**等待", "先关闭索引器，不要等待"),
        ("### :warning: _Close_ the <b>index</b> ~~never~~ *first*", "Close the index first"),
        (r"Close <code>a\_b</code> &amp; leave", "Close `a_b` & leave"),
        ("Rename ```a``` and ``b``", "Rename `a` and `b`"),
        ("> quoted\n\n```\ncode\n```\n1. Close it", "Close it"),
    ],
)
def test_markup_does_not_leak_into_a_heading(written, shown):
    assert heading_of(written) == shown


@pytest.mark.parametrize(
    "text",
    [
        "Call handlers[name](event) and read grid[x][y]",
        "Move __init__.py and my_own_module, but keep *args and **kwargs",
        "Match src/**/*.py with `[a](b)` and `**x**` in List<String>",
    ],
)
def test_code_is_not_taken_for_markup(text):
    assert heading_of(text) == text


def test_a_long_title_is_not_cut_just_inside_brackets_or_code():
    start = "Keep every cache bounded"
    assert clipped(f"{start} (e.g. with an LRU of some size)", 36) == f"{start}…"
    assert clipped(f"{start} `by size and by age`", 36) == f"{start}…"


def test_what_fingerprints_and_mutes_rest_on_keeps_its_markup():
    message = "> Close the [indexer](1) (e.g. on _exit_). Then wait."
    assert title_of(message) == message[2:]
    assert gist_of(message) == "f1a92e7fe00c"


def test_a_long_reply_is_shown_from_its_verdict_in_whole_sentences():
    filler = "I looked at many other things in this change today. " * 20
    shown = passage_of(f"{filler}We keep it. The vendor needs it. {filler}", "We keep it.")
    assert shown.startswith("[…] We keep it. The vendor needs it.")
    assert shown.endswith("today. […]")
    assert len(shown) < MAX_SHOWN_CHARS + 10


def test_a_reply_keeps_what_it_cites_and_drops_what_it_answers():
    reply = "> Why not retry?\n\nThe manual says:\n> Never retry\n> a payment.\n\nSo we do not."
    assert passage_of(reply) == "The manual says: “Never retry a payment.” So we do not."


def test_lines_with_no_full_stop_do_not_run_together():
    assert passage_of("Keeping it\n\nThe vendor needs it") == "Keeping it\nThe vendor needs it"


@given(st.text("ab 中。.?`*_[]()<>!\n:#\\“", max_size=400))
def test_any_text_gives_one_line(text):
    assert len(heading_of(text)) <= MAX_TITLE_CHARS + 2
    assert "\n" not in heading_of(text) + point_of(text)
    assert all(sentences_of(text))


@pytest.mark.parametrize(
    "said", ["The <img> has no alt text", "<div> needs a role", 'Do not use <a href="#">.']
)
def test_a_tag_that_a_comment_is_about_stays_in_its_title(said):
    assert heading_of(said) == said


@pytest.mark.parametrize(
    "markup",
    ['<img src="https://b.test/p1.svg"> %s', "<b> %s </b>", "<p>%s", '<div align="center">\n\n%s'],
)
def test_a_tag_that_only_formats_does_not(markup):
    assert heading_of(markup % "Close the file") == "Close the file"
