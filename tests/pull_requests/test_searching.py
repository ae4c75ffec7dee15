"""Descriptions and conversations are found, in both engines."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from knowledge import agents
from knowledge.queries import index
from knowledge.services.indexing import catch_up
from knowledge.services.searching import search
from reviews.domain.dates import UNDATED
from reviews.models import Change
from reviews.scoping import current
from tests.factories import make_finding, make_repo
from tests.pull_requests.rows import bot_post, make_post, make_request, printed, words_of

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True, params=["tantivy", "whoosh"])
def engine(request, settings):
    settings.SEARCH_ENGINE = request.param


def titles(query):
    return [result["title"] for result in search(query).as_json()["results"]]


def test_a_decision_in_a_conversation_is_found_by_every_way_of_searching(viewer_client, api):
    said = "We decided on Redis for sessions, because cookies were too small."
    make_post("Why did we rename this?")
    make_finding("The session may be null")
    post, question = make_post(said), "why did we decide on redis for sessions"
    hit = api.get("/api/v1/search", {"q": question}).json()["results"][0]
    assert (hit["title"], hit["kind"], hit["pull_request"]) == (said, "discussion", 7)
    assert json.loads(printed("search", question, "--json"))["results"][0]["url"] == hit["url"]
    assert agents.search(question)["results"][0]["url"] == hit["url"]
    first = viewer_client.get("/search", {"q": question}).context["answer"].found.results[0]
    assert viewer_client.get(first.url).context["asked"].record.source_id == post.source_id


def test_titles_and_descriptions_are_found_but_not_a_templates_comments():
    text = "<!-- Describe your change -->Rounds once.<details>Benchmark output</details>"
    make_request(title="Fix the totals", description=text, state="merged")
    for query in "totals", "rounds", "benchmark", "kind:pull_request", "status:merged author:alice":
        assert titles(query) == ["Fix the totals"], query
    assert titles("describe") == []
    assert search("totals").found.results[0].url == "/pulls/shop/7"


def test_of_bots_posts_only_the_unread_are_found_and_after_peoples():
    bot_post("Walkthrough of the ledger")
    make_post("Deployed the ledger", author="vercel[bot]", is_bot=True)
    bot_post("<details>The ledger</details>", unread=True)
    make_post("I would keep the ledger as it is", kind="review")
    assert titles("ledger") == ["I would keep the ledger as it is", "The ledger"]


@pytest.mark.parametrize("number", [7, None])
def test_the_index_follows_edits_and_deletions(number):
    make_post("An apple stays", number=8)
    make_post("An apple first", number, source_id="note:1")
    assert search("apple").found.count == 2
    make_post("A pear now", number, source_id="note:1")
    assert (search("apple").found.count, titles("pear")) == (1, ["A pear now"])
    make_post("A pear now", number, source_id="note:1", deleted=True)
    assert (search("pear").found.count, titles("apple")) == (0, ["An apple stays"])


def test_repositories_with_the_same_ids_stay_apart():
    shop, billing = make_repo(), make_repo("billing")
    for repo in shop, billing:
        make_post(f"Plums in {repo.name}", repo=repo, source_id="note:1")
    catch_up()
    make_request(7, shop)
    assert sorted(titles("plums")) == ["Plums in billing", "Plums in shop"]
    with current.limited_to([shop.pk]):
        assert (titles("plums"), search("plums").found.count) == (["Plums in shop"], 1)


def test_an_index_from_before_descriptions_were_searched_is_built_again():
    make_finding()
    catch_up()
    make_repo().requests.create(number=7, title="Stored long ago")
    Change.objects.all().delete()
    assert titles("stored") == []
    index.position_file().write_text(json.dumps(index.database_position()._replace(layout=4)))
    assert titles("stored") == ["Stored long ago"]


def test_an_undated_post_is_in_no_period(viewer_client):
    make_post("Undated quince", at=UNDATED)
    make_post("Dated quince", at=timezone.now() - timedelta(days=1))
    assert titles("quince before:2999") == titles("quince after:1900") == ["Dated quince"]
    assert search("kind:discussion").as_json()["results"][-1]["date"] is None
    page = words_of(viewer_client.get("/search?q=quince&period=7d"))
    assert "1 result has no date, so this period leaves it out." in page
    assert "Undated quince" not in page
