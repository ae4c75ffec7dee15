"""The page, the command and the MCP tool, and a real server with a slow model."""

import json
from concurrent.futures import ThreadPoolExecutor, as_completed
from io import StringIO
from itertools import islice
from threading import Event

import pytest
from django.core.management import CommandError, call_command

from knowledge.asking import service, writing
from ocr_web.threads import THREADS
from tests.asking.scenes import MADE_UP, QUESTION, REASON, TRUE, WARNING, discussed, saying
from tests.pull_requests.rows import printed, words_of
from tests.remote_agents.calls import PING, call, post
from tests.servers import eventually, serving
from tests.threads import comment, reply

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


def test_a_slow_model_holds_up_no_page_and_no_write(cli, tmp_path, endpoint):
    threads = json.dumps([comment(1, WARNING), reply(2, REASON)])
    cli("import", "-", "--repo", "shop", stdin=threads)
    token, released, crowd = (
        cli("token", "create", "t").stdout.strip(),
        Event(),
        THREADS["read"] + 2,
    )
    endpoint.answer = lambda asked: released.wait(100) and saying(TRUE)(asked)
    env = {"OCR_WEB_JUDGE_URL": endpoint.url + "/v1", "OCR_WEB_JUDGE_MODEL": "qwen"}
    env["OCR_WEB_ASK_WITH"] = "judge"
    asking = PING | {"method": "tools/call"}
    asking["params"] = {"name": "ask", "arguments": {"question": QUESTION}}
    server = serving(tmp_path / "cli-home", token, "--only", "web", **env)
    with server as (_, http), ThreadPoolExecutor(crowd) as pool:
        calls = [pool.submit(http.post, "/mcp", json=asking) for _ in range(crowd)]
        try:
            for early in islice(as_completed(calls), crowd - service.MOST_WAITING_REQUESTS):
                assert "is busy" in early.result().text
            eventually(lambda: endpoint.requests)
            assert http.get("/api/v1/search?q=redis").status_code == 200
            assert http.post("/api/v1/repos/shop/sync").status_code == 202
        finally:
            released.set()
        answered = sum(TRUE["claim"] in one.result().text for one in calls)
    assert (answered, len(endpoint.requests)) == (service.MOST_WAITING_REQUESTS, 1)
