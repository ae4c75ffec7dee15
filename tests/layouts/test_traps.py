"""What must not change the findings of a post, and what must not pass for one."""

import pytest

from reviews.formats.bots.layouts.registry import split
from tests.layouts import posts
from tests.layouts.posts import POSTS, nitpicks, quoted, rabbit_fold, rabbit_review

each_post = pytest.mark.parametrize(("author", "body"), POSTS.values(), ids=POSTS)
RABBIT = "coderabbitai[bot]"


def outline(body, author):
    read = split(body, author)
    assert read.entries and not read.read_in_part
    return [
        (e.section, e.path, e.path_digest, e.line_start, e.labels, bool(e.mark), e.is_repeat)
        for e in read.entries
    ]


@each_post
@pytest.mark.parametrize("login", ["github-actions[bot]", "service_account_group_7", "ann", ""])
def test_a_layout_is_known_whichever_login_posted_it(author, body, login):
    assert split(body, login) == split(body, author)


@each_post
def test_windows_line_ends_change_nothing(author, body):
    assert split("\ufeff" + body.replace("\n", "\r\n"), "ann") == split(body, author)


@each_post
@pytest.mark.parametrize("encoding", ["cp437", "mac_roman", "ascii"])
def test_garbled_emoji_change_nothing(author, body, encoding):
    def garble(sign):
        return "?" if encoding == "ascii" else sign.encode().decode(encoding)

    garbled = "".join(sign if ord(sign) < 0x2100 else garble(sign) for sign in body)
    assert outline(garbled, "ann") == outline(body, author)


@each_post
@pytest.mark.parametrize(
    "cite",
    [quoted, "``````\n{}\n``````".format, "```\n{}".format, "Please fix these:\n\n{}".format],
    ids=["quote", "fence", "open fence", "paste"],
)
def test_a_person_who_cites_a_bot_raises_nothing(author, body, cite):
    read = split(cite(body), "ann")
    assert (read.entries, read.marker, read.layout) == ((), "", "")


@pytest.mark.parametrize(
    "body",
    [
        "CodeAnt AI is wrong about this.",
        "Codex Review: I ran it at home.",
        "### Code review\n\n1. The total is wrong.",
        "Hey - I've found 2 issues:\n\n- The total is wrong.",
        "**Suggestion:** use a set.",
        "**OpenCodeReview** missed this.",
    ],
)
def test_a_persons_words_about_a_bot_are_a_persons(body):
    assert split(body, "ann").marker == split(body, "claude").marker == ""


def test_a_bot_that_repeats_another_does_not_raise_its_findings():
    assert not split(posts.CODERABBIT, "claude[bot]").entries
    reply = f"<!-- This is an auto-generated reply by CodeRabbit -->\n{quoted(posts.CODERABBIT)}"
    assert (split(reply, RABBIT).layout, split(reply, RABBIT).entries) == ("notice", ())


@pytest.mark.parametrize(
    "awkward",
    [
        "````md\n```\n`9-9`: **No.**\n</blockquote></details>\n```\n````",
        "~~~\n```\n`9-9`: **No.**\n~~~",
        "```diff\n ```\n+</details>\n```",
        "```diff\n+a fence that is never closed",
        "Wrap it in `<details>`.",
        "Wrap it in <details> for short.",
        "A stray </details> here.",
        "<details>\n<summary>Fix</summary>\n\n<details>\n\n`9-9`: **No.**\n</details>\n</details>",
    ],
)
def test_awkward_markup_in_one_entry_leaves_the_others_whole(awkward):
    later = rabbit_fold("Minor comments (1)", rabbit_fold("b.py (1)", "`3-3`: **C.**\n```\nc\n```"))
    said = nitpicks(2, f"`1-1`: **A.**\n\n{awkward}", "`2-2`: **B.**\n```\nb\n```")
    found = outline(rabbit_review(said, later), RABBIT)
    assert [(path, line) for _, path, _, line, *_ in found] == [
        ("src/cart.py", 1),
        ("src/cart.py", 2),
        ("b.py", 3),
    ]


@pytest.mark.parametrize(
    ("name", "count", "more"),
    [
        ("coderabbit", "Nitpick comments (2)", "Nitpick comments (3)"),
        ("coderabbit", "Major comments (1)", "Curious comments (1)"),
        ("copilot", "confidence (2)", "confidence (3)"),
        ("suggestions", "rowspan=2", "rowspan=3"),
        ("plain guide", "[**Lost update**]", "Lost update "),
        ("qodo", "Bugs (1)", "Bugs (4)"),
        ("greptile", "Comments (2)", "Comments (3)"),
        ("claude", "Found 2", "Found 3"),
        ("codex", "https://forge", "See https://forge"),
        ("ocr", "to post inline: 1", "to post inline: 2"),
    ],
)
def test_a_post_that_announces_more_than_was_read_says_so(name, count, more):
    author, body = POSTS[name]
    assert not split(body, author).read_in_part
    assert split(body.replace(count, more), author).read_in_part


def test_impossible_lines_and_paths_are_left_out():
    file = rabbit_fold(f"{'长' * 500}.py (2)", "`0-0`: **A.**\n\n`9999999999-7`: **B.**")
    read = split(rabbit_review(rabbit_fold("Nitpick comments (2)", file)))
    assert [(e.path, e.line_start, e.line_end) for e in read.entries] == [
        ("", None, None),
        ("", 7, 7),
    ]


@pytest.mark.parametrize(
    ("author", "body", "layout"),
    [
        ("Copilot", " \n", "empty"),
        (RABBIT, "**Actionable comments posted: 3**", "summary"),
        ("Copilot", "## Pull request overview\n\nIt adds a cart.", "summary"),
        (
            "github-actions[bot]",
            "## PR Code Suggestions ✨\n\nNo code suggestions found.",
            "summary",
        ),
        ("github-actions[bot]", "<!-- ocr-summary -->\n✅ **OpenCodeReview**: None.", "summary"),
        ("gemini-code-assist[bot]", "## Code Review\n\nIt looks sound.", "summary"),
        ("gemini-code-assist[bot]", "Hello @ann, I have reviewed this already.", "notice"),
        ("chatgpt-codex-connector[bot]", "You have reached your usage limits.", "notice"),
        ("greptile-apps[bot]", "<!-- greptile-status -->\nToo many files.", "notice"),
        ("github-actions[bot]", "Failed to generate code suggestions for PR", "notice"),
        ("korbit-ai[bot]", "Your trial has ended. Upgrade to go on.", "notice"),
        ("ellipsis-dev[bot]", "> Reviewed everything up to abc\n> 1. Draft comment", "summary"),
        ("gemini-code-assist[bot]", "Hello @ann,\n\n1. The lock is never released.", ""),
        ("greptile-apps[bot]", "### Greptile Summary\n\n## Issues Found\n\n1. It leaks.", ""),
        ("claude[bot]", "The endpoint has no rate limit.", ""),
        ("Copilot", "<summary>Suppressed comments</summary>\n\nA new shape.", ""),
        ("acme-review[bot]", "## Findings\n\n- It leaks.", ""),
    ],
)
def test_a_post_without_entries_is_understood_unless_it_may_hold_findings(author, body, layout):
    read = split(body, author)
    assert (read.layout, read.entries, read.read_in_part) == (layout, (), False)
