"""A model's text can mention nobody, run nothing, load nothing and forge no marker."""

import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reviews.bot import inert
from reviews.formats.bots import own
from tests.bot.team import CODE, spaced

PIECES = [
    *("@bo", "&#64;bo", "&commat;bo", "![a](http://x/a.png)", "[[a.png]]", "<img src=a>", "/close"),
    *("<!-- ocr-web:summary -->", own.ADVICE, "```", "````", "~~~", "```suggestion", "`", "\\"),
    *("\n", "\r", "\n\n", "    ", "> ", "- ", "|", " ", "word", own.BREAK, "!", "[", "<", "$$"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
NASTY = "@all see ![x](http://x/a.png)\n/close\n<!-- ocr-web:summary -->\n```suggestion\nrm\n"


@given(TEXTS)
def test_no_text_stays_active(text):
    for safe in inert.paragraphs(text), inert.line(text), inert.code(text):
        page = MarkdownIt("commonmark", {"html": True}).enable("table").render(f"{safe}\n\nThe end")
        assert page.endswith("<p>The end</p>\n")
        assert not re.search(r"<img|<!--|language-", page)
        assert not re.search(r"@\w|\[\[", re.sub(r"(?s)<pre>.*?</pre>", "", page))
        assert not re.search(r"(?m)^\s*/\w", safe)


@given(TEXTS)
def test_a_message_reads_back_as_it_is_stored(text):
    stored = inert.plain(text)
    body = f"{own.CAUSE}\n{inert.paragraphs(stored)}\n\n{own.ADVICE}\n\nMore"
    assert own.message_in(body) == stored


def test_code_in_a_block_can_still_be_copied():
    block = "```\n@cache\ndef f(x: List<int>): ...\n```"
    assert inert.paragraphs(block.replace("```\n@", "```python\n@")) == block


def test_nothing_that_a_model_writes_acts_on_the_forge(make_team, gitlab_host):
    team = make_team(gitlab_host)
    said = {"message": NASTY, "suggestion": NASTY, "replacement": "x = 1\n```\n/merge\n@all"}
    team.model.faults["eval("] = team.model.faults["eval("] | said
    team.model.more = {"summary": "/merge " + NASTY, "risks": ["/approve " + NASTY]}
    number = team.reviewed({"@bo/cart.py": spaced(CODE[0])})
    assert gitlab_host.fake.quick_actions == []
    for body in team.summary(number), team.comments(number)[0].body:
        assert not re.search(r"@\w|!\[|```suggestion", body)
    assert team.comments(number)[0].body.count("<!-- ocr-web:summary") == 0
    assert team.repo.findings.get().source_id
