"""The page, the command and the MCP tool, and what a slow model holds up."""

import json
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from io import StringIO
from itertools import islice

import pytest
from django.core.management import CommandError, call_command
from django.db import connections

from knowledge.asking import writing
from knowledge.services.indexing import catch_up
from ocr_web.accounts.tokens import create_token
from ocr_web.threads import THREADS
from reviews.domain.outcomes.verdicts import Outcome
from reviews.services.verdicts.manual import set_verdict
from tests.asking.scenes import (
    MADE_UP,
    QUESTION,
    TRUE,
    WARNING,
    as_the_model,
    discussed,
    saying,
)
from tests.pull_requests.rows import printed, words_of
from tests.remote_agents.calls import PING, bearing, call, post
from tests.servers import eventually

PAGE, ASK, POLL = (f"/search{path}?q={QUESTION}" for path in ("", "/ask", "/answer"))


def tool_names(client):
    listed = post(client, PING | {"method": "tools/list"}).json()["result"]["tools"]
    return [tool["name"] for tool in listed]


def test_the_page_offers_waits_and_answers_without_scripts(model, viewer_client, monkeypatch):
    finding, calls = discussed(), []
    monkeypatch.setattr(writing, "write_in_background", lambda *call: calls.append(call))
    assert "the top results to the model qwen" in words_of(viewer_client.get(PAGE))
    viewer_client.post(ASK)
    waiting = viewer_client.post(ASK, {"again": 1}, follow=True)
    assert "is reading 1 search result" in words_of(waiting)
    assert '<noscript><meta http-equiv="refresh"' in waiting.text
    assert viewer_client.get(POLL).status_code == 204
    model.answer = saying(TRUE | {"claim": "1 < 2 & {{ x }}"}, MADE_UP)
    [only] = calls
    writing.write(*only)
    for address in PAGE, POLL:
        text = viewer_client.get(address).text
        assert "restarts, <mark>since they are short-lived</mark>." in text
        assert "1 &lt; 2 &amp;" in text and "1 claim was dropped" in text
        assert f'href="/findings/{finding.id}"' in text
        assert "http-equiv" not in text and "Redis is fast" not in text


def test_a_failure_is_shown_in_place_with_a_retry(model, viewer_client):
    discussed()
    model.fail("POST", 401, times=1)
    words = words_of(viewer_client.post(ASK, follow=True))
    assert "The model failed" in words and "Try again" in words and WARNING in words
    assert TRUE["claim"] in viewer_client.post(ASK, {"again": 1}, follow=True).text


def test_nothing_offers_ask_unless_it_can_work(model, settings, viewer_client, admin_client, api):
    discussed()
    assert "ask" in tool_names(api)
    assert "/search/ask" not in viewer_client.get("/search?q=kubernetes").text
    settings.ASK_WITH = "typo"
    assert 'id="ask"' not in viewer_client.get(PAGE).text
    assert "no such reviewer is enabled" in admin_client.get(PAGE).text
    settings.ASK_WITH = ""
    assert 'id="ask"' not in admin_client.get(PAGE).text
    assert "ask" not in tool_names(api)


def test_an_agent_gets_the_conclusions_of_a_search_with_full_links(model, api, settings):
    settings.PUBLIC_URL, finding = "http://reviews.example", discussed()
    answer = call(api, "ask", question=QUESTION, repo="shop")["structuredContent"]
    [hit] = call(api, "search", query=QUESTION)["structuredContent"]["results"]
    assert answer["sources"][0]["conclusion"] == hit["conclusion"]
    assert answer["claims"][0]["url"] == f"http://reviews.example/findings/{finding.id}"


def test_the_command_prints_the_evidence_and_fails_on_an_unchecked_answer(model, settings):
    settings.LINK_URL, finding = "http://reviews.example", discussed()
    assert printed("ask", *QUESTION.split()).splitlines()[:3] == [
        "Sessions are short-lived.",
        "  > We do not keep sessions across restarts, since they are short-lived.",
        f"  alice, 2026-01-05, shop  http://reviews.example/findings/{finding.id}",
    ]
    model.answer = saying(MADE_UP)
    with pytest.raises(CommandError, match="could not be checked") as failure:
        call_command("ask", QUESTION, "--json", stdout=(output := StringIO()))
    assert (failure.value.returncode, json.loads(output.getvalue())["dropped"]) == (2, 1)


@pytest.mark.django_db(transaction=True)
def test_a_slow_model_holds_few_requests_and_no_write_and_is_called_once(endpoint, settings):
    slow_model = as_the_model(endpoint, settings, is_slow=True)
    finding, secret, crowd = discussed(), create_token("agent"), THREADS["read"]
    catch_up()
    # Loading the SDK on every thread at once would only be slow.
    call(bearing(secret), "repositories")

    def ask():
        with closing(connections["default"]):
            return json.dumps(call(bearing(secret), "ask", question=QUESTION))

    with ThreadPoolExecutor(crowd) as pool:
        calls = [pool.submit(ask) for _ in range(crowd)]
        try:
            assert all("is busy" in one.result() for one in islice(as_completed(calls), crowd - 3))
            eventually(lambda: slow_model.requests)
            set_verdict([finding], Outcome.IGNORED, "bob")
        finally:
            slow_model.released.set()
    assert sum(TRUE["claim"] in one.result() for one in calls) == 3
    assert len(slow_model.requests) == 1
