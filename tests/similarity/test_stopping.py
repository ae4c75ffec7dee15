"""The page that stops comments offers other wordings as further examples."""

import html
import re

import pytest

from knowledge.meaning import filling
from tests.factories import make_repo
from tests.policy.test_enforcement import comment, counts_agree_with_their_lists, fields_of, mutes

pytestmark = pytest.mark.django_db

START, REWORDED = "Add a docstring.", "Describe its purpose."


def offers(page):
    boxes = re.findall(r'name="also" value="([^"]*)"( checked)?', page)
    return {html.unescape(text): bool(checked) for text, checked in boxes}


@pytest.fixture
def address(meaning):
    meaning.alike(START, REWORDED, "Explain its behaviour.")
    start = comment("Copilot", START)
    comment("Copilot", "Add docstrings.")
    comment("Copilot", REWORDED)
    comment("Copilot", REWORDED, outcome="accepted", basis="code")
    comment("Copilot", "Guard this against races.")
    for other in {"repo": make_repo("blog")}, {"reviewer_kind": "human"}, {"reviewer": "Rabbit"}:
        comment(**{"reviewer": "Copilot", "message": "Explain its behaviour."} | other)
    filling.fill()
    return f"/findings/{start.id}/stop"


def test_a_wording_that_the_rule_misses_is_offered_unticked_with_its_cost(viewer_client, address):
    page = viewer_client.get(address).text
    assert offers(page) == {REWORDED: False}
    offer = page[page.index('name="also"') : page.index("</fieldset>", page.index('name="also"'))]
    assert re.findall(r"(lost|Held back): <a [^>]*>(\d+)<", offer) == [
        ("lost", "1"),
        ("Held back", "2"),
    ]
    assert counts_agree_with_their_lists(viewer_client, offer) == 2
    assert "The filter matches 2 past findings" in page
    assert not offers(viewer_client.get(f"{address}?reviewer=Copilot&category=bug").text)


def test_a_ticked_wording_is_added_once_its_back_test_was_seen(maintainer_client, address):
    client, repo, ticked = maintainer_client, make_repo(), {"also": REWORDED, "add": ""}
    page = client.post(address, fields_of(client.get(address).text) | ticked, follow=True).text
    assert (mutes(repo), offers(page)) == ([], {REWORDED: True})
    assert "The filter matches 4 past findings" in page
    assert counts_agree_with_their_lists(client, page) > 5
    for _ in range(2):
        client.post(address, fields_of(page) | ticked)
    assert mutes(repo) == [f'like "{text}" by Copilot' for text in (START, REWORDED)]
    assert not offers(client.get(address).text)


def test_words_alone_offer_what_a_later_sentence_repeats(viewer_client):
    advice = "Callers cannot tell which arguments the public function expects."
    start = comment("Copilot", f"{START} {advice}")
    comment("Copilot", f"Describe <b>its</b> `<script>`. {advice}")
    page = viewer_client.get(f"/findings/{start.id}/stop").text
    assert offers(page) == {"Describe its `<script>`.": False}
    assert "`<script>" not in page


def test_blank_repeated_and_too_many_examples_are_dropped(viewer_client):
    address = f"/findings/{comment('Copilot', START).id}/stop"
    also = [" ", START, "Use\atabs.", "Use\atabs.", "Sort it.", "Cache it."]
    page = viewer_client.get(address, {"like": START, "also": also}).text
    assert offers(page) == {"Use tabs.": True, "Sort it.": True}
