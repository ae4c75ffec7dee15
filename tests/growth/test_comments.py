"""Whatever a comment is made of, reading and showing it takes work in step with its size."""

from html import escape
from random import Random

import pytest
from whoosh.lang.porter import stem as porter_stem

from knowledge.search.analyzer import analyze
from knowledge.search.parser import parse
from knowledge.search.snippets import Highlighter
from reviews.domain.findings.records import Claim
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.outcomes.categories import infer_category
from reviews.domain.outcomes.gist import gist_of
from reviews.domain.outcomes.stems import stem
from reviews.domain.outcomes.threads import Thread, proofs
from reviews.domain.review.consensus import merged
from reviews.formats.bots.comment import read_comment
from reviews.formats.commit_message import read_message
from reviews.formats.git_notes import read_note
from reviews.web import markup
from tests.growth.steps import assert_linear, steps
from tests.threads import comment, reply, thread

NOTE = "as plain text"
TABLE = "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "a\n" * 250 + "\n"
PIECES = [
    *("`", "```\n", "~~~\n", "`a` ", "[", "[a](", "![", "[a]: b\n", "**a", "*a_ ", "> ", "- a\n"),
    *("<a ", "<!--", "<details>", "&amp;", "|a", "\n", "Reviewed-by: a,\n", "#1 ", "Not done. "),
    *("中", "aB", "http://"),
]
AWKWARD = {
    "wide tables": TABLE * 8,
    "one wide table": TABLE,
    "backticks": "```\n" + "`" * 30_000 + "x",
    "brackets": "[" * 1900,
    "unclosed links": "[a](" * 32 + "a" * 30_000,
    "emphasis": "**a" * 10_000,
    "lazy quotes": "> " * 19 + "a\n" * 1900,
    "deep lists": "- " * 30 + "the deepest words",
    "tags": "<a " * 10_000,
    "references": f"[a]: http://example.com/{'a' * 15_000}\n\n" + "[a] " * 900,
}


def record(body, id="1", **fields):
    return CommentRecord(source_id=id, thread_id="1", body=body, **fields)


def read_everywhere(text):
    read_comment(record(text, author="coderabbitai"))
    read_message(f"Subject\n\n{text}")
    read_note("refs/notes/commits", text)
    infer_category(text), gist_of(text), analyze(text)
    Highlighter(parse("a")).passage(text)


@pytest.mark.parametrize("seed", range(20))
def test_reading_grows_with_the_text(seed):
    chance = Random(seed)
    head, piece = ("".join(chance.choices(PIECES, k=count)) for count in (1, 1 + seed % 3))
    assert_linear(read_everywhere, lambda size: head + piece * size + "x", 150)


def test_a_long_fence_costs_no_more_than_plain_text():
    fenced, plain = "`" * 30_000 + "\nx", "word " * 6000
    read_comment(record(plain))
    assert steps(read_comment, record(fenced)) < 2 * steps(read_comment, record(plain))


def test_a_thread_of_many_bot_replies_is_read_in_linear_time():
    def replies(count):
        said = (record("Never.", str(n), author="b", is_bot=True) for n in range(count))
        first = record("It is odd", author="a", created_at=1)
        return Thread(first, list(said), first.created_at)

    assert_linear(lambda made: proofs(made, {}), replies, 300)


def test_many_reviewers_of_one_line_are_merged_in_linear_time():
    def claims(count):
        return [Claim(message="It is odd", reviewer=str(n), path="a.py") for n in range(count)]

    assert_linear(merged, claims, 250)


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_markdown_is_shown_whole_for_a_bounded_cost(kind):
    text = AWKWARD[kind]
    assert steps(markup.markdown, text) < 200 * markup.MAX_MARKDOWN_STEPS
    html = markup.markdown(text)
    assert NOTE in html and escape(text) in html and len(html) < len(escape(text)) + 200


@pytest.mark.parametrize("seed", range(20))
def test_no_markdown_costs_more_than_the_limit(seed):
    chance = Random(seed)
    text = "".join(chance.choices(PIECES, k=1 + seed % 3)) * chance.choice([100, 400, 4000])
    assert steps(markup.markdown, text) < 200 * markup.MAX_MARKDOWN_STEPS


def test_an_ordinary_long_comment_is_formatted():
    table = "| Name | Value |\n|---|---|\n" + "| `total` | **3** |\n" * 40
    html = markup.markdown(table + "\nSee [the docs](https://example.com/docs).\n" * 100)
    assert (html.count("<td>"), html.count("<a "), NOTE in html) == (80, 100, False)


def test_the_rest_of_a_very_long_comment_is_plain_and_says_so():
    html = markup.markdown("**a** " + "b" * markup.MAX_MARKDOWN_CHARS + "<the end>")
    assert "<strong>a</strong>" in html and NOTE in html and "&lt;the end&gt;" in html


def test_a_page_has_one_allowance_for_all_its_comments(viewer_client):
    costly = "- *a*\n" * 400
    assert NOTE not in markup.markdown(costly)
    finding = thread(comment(), *(reply(n, f"{costly}Reply {n}.") for n in range(2, 14)))
    page = viewer_client.get(finding.get_absolute_url()).text
    assert 1 <= page.count("<em>a</em>") // 400 == 12 - page.count("page has too much to") <= 8
    assert all(f"Reply {n}." in page for n in range(2, 14))


@pytest.mark.parametrize(
    "code", ['"\\' * 5000, "a\n" * 2000, "total = 1  # of all\n" * 999 + "#" * 99]
)
def test_long_code_is_shown_plain_and_says_so(viewer_client, code):
    finding = thread(comment(body=f"It is odd\n\n```suggestion\n{code}\n```", path="a.js"))
    page = viewer_client.get(finding.get_absolute_url()).text
    assert page.count(NOTE) == 1 and escape(code.strip()) in page


def test_highlighting_stops_when_the_pages_time_is_spent(monkeypatch):
    ticks = iter(range(10_000))
    monkeypatch.setattr(markup, "thread_time", lambda: next(ticks))
    allowance = markup.Allowance(highlighting_seconds=50)
    assert markup.highlighted("x = 1", "a.py", allowance)
    assert markup.highlighted("x = 1\n" * 100, "a.py", allowance) is None
    assert markup.highlighted("x = 1", "a.py", allowance) is None
    assert next(ticks) < 60


def test_the_stemmers_shortcut_changes_no_stem():
    chance = Random(0)
    endings = (
        "ational tional enci anci izer bli entli ousli ation ator alism aliti biliti logi ical"
    )
    endings += " ful ness er ic ant ement ou ize sion ll eed ing ies y"
    for _ in range(3000):
        word = "".join(chance.choices("aeiouybcdlmnrst", k=chance.randint(1, 9)))
        for form in word, word + chance.choice(endings.split()):
            assert stem(form) == porter_stem(form)
