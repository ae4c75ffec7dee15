"""What the search page marks, shows beside a title, and counts."""

import re
from html import unescape

import pytest

from knowledge.search.parser import parse
from knowledge.search.snippets import Highlighter
from knowledge.services import searching
from tests.factories import make_finding
from tests.threads import comment, reply, thread

pytestmark = pytest.mark.django_db


def test_a_match_in_the_code_is_shown_without_the_id_and_the_path():
    finding = make_finding(message="Never log a secret.", path="app/auth.ts", code="log(vaultKey)")
    [by_code] = searching.search("vault").found.results
    assert by_code.context.html == "log(<mark>vaultKey</mark>)"
    for text in finding.id, "auth":
        [result] = searching.search(text).found.results
        assert f"<mark>{text}</mark>" in result.context.html


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("不用正则", "按钮不起作用，可以<mark>不用正则</mark>，也不锁"),
        ("锁", "按钮不起作用，可以不用正则，也不<mark>锁</mark>"),
    ],
)
def test_one_character_of_a_chinese_word_is_not_a_match(query, marked):
    text, highlighter = re.sub("</?mark>", "", marked), Highlighter(parse(query))
    assert highlighter.whole(text).html == marked
    assert marked in highlighter.passage(f"不{'等' * 300}{text}").html


@pytest.mark.parametrize("query", ["kind:discussion", "pool NOT", "pool OR", "pool AND", "pool"])
def test_a_facet_opens_as_many_results_as_it_counts(admin_client, query):
    thread(comment(1, "The pool leaks."), reply(2, "Fixed."))
    thread(comment(3, "The pool is too small."))
    thread(comment(4, "Rename this module."))
    page = admin_client.get("/search", {"q": query}).text
    facets = re.findall(r'<a href="(\?[^"]+)">[^<]*<span class="muted nowrap">(\d+)', page)
    assert facets
    for address, count in facets:
        opened = admin_client.get(f"/search{unescape(address)}")
        assert opened.context["answer"].found.count == int(count), address
