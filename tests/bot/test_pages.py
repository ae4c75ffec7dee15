"""The bot's pages, and their twins in the API."""

import json
import re
from datetime import timedelta
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import escape, strip_tags

from reviews.domain.findings.identity import alias_key
from reviews.gateways.vault import seal
from reviews.models import AuditEntry, Bot, BotRequest, Connection, Finding, Job
from reviews.services import jobs
from reviews.services.worker import work_until_idle
from tests.bot.page_rows import (
    HEAD,
    connected,
    make_bot,
    make_bot_finding,
    make_bot_request,
    make_bot_run,
    plant_bot,
)
from tests.factories import WHEN, make_finding, make_repo, make_run
from tests.links.forms import form_with
from tests.pull_requests.rows import make_request
from tests.reports import issue, report, upload

pytestmark = pytest.mark.django_db
PAGE, SWITCH, SETTINGS = "/bot?repo=shop", "/bot/shop/-/switch", "/bot/shop/-/settings"
API = "/api/v1/repos/shop/bot"


@pytest.fixture
def shop():
    return connected()


@pytest.fixture
def served(github_host):
    """On a forge that answers, which switching the bot on needs."""
    return github_host.connect()


@pytest.fixture
def reviewers_file(tmp_path, monkeypatch):
    monkeypatch.setenv("OCR_WEB_REVIEWERS", str(path := tmp_path / "reviewers.yaml"))
    return path


def words(response):
    return " ".join(unescape(strip_tags(response.text.partition("<main")[2])).split())


def link(response, text):
    return unescape(re.search(rf'href="([^"]*)">{text}</a>', response.text)[1])


def patch(client, **body):
    return client.patch(API, json.dumps(body), "application/json")


def reviews_queued():
    return list(Job.objects.filter(kind="review").values_list("subject", flat=True))


def test_a_repository_with_no_forge_says_what_to_do_and_cannot_be_switched_on(
    admin_client, maintainer_client
):
    make_repo()
    page = admin_client.get(PAGE)
    assert link(page, "Choose a connection") == "/sources/shop/-/settings"
    assert "Switch on" not in page.text
    assert "Ask an admin" in words(maintainer_client.get(PAGE))
    [refusal] = admin_client.post(SWITCH, {"state": "on"}, follow=True).context["messages"]
    assert refusal.level_tag == "error" and "connect" in refusal.message.lower()
    assert not Bot.objects.exclude(state="off").exists()


def test_with_several_repositories_the_page_lists_each_state(shop, viewer_client):
    make_bot(shop, "shadow")
    make_bot_request()
    make_repo("attic")
    assert (
        "shop 1 open pull request shadow mode attic Not connected to GitHub, GitLab or Gitea. off"
        in words(viewer_client.get("/bot"))
    )


def test_the_list_of_repositories_opens_with_where_the_bot_works(shop, viewer_client):
    make_bot(connected("depot"), "shadow")
    make_bot(make_repo("attic"))
    assert (
        "The bot is not posting reviews in any of these repositories. "
        "It is in shadow mode in 1 repository." in words(viewer_client.get("/bot"))
    )
    make_bot(shop)
    assert "The bot is on in 1 of 3 repositories." in words(viewer_client.get("/bot"))


def test_the_pages_open_with_the_failing_checks_and_the_failed_runs(shop, viewer_client):
    make_bot(shop)
    failing = make_bot_request(1, check_state="failed", check_commit=HEAD)
    make_bot_request(2, check_state="failed", check_commit="an earlier commit")
    make_bot_request(3, check_state="failed", check_commit=HEAD, is_open=False)
    make_bot_run(failing)
    assert "There are no failed or partial runs." in words(viewer_client.get("/bot/shop/-/runs"))
    for state in "partial", "failed":
        make_bot_run(failing, state=state)
    page = words(viewer_client.get("/bot?repo=shop"))
    assert "Its check fails on 1 of 2 open pull requests." in page
    runs = words(viewer_client.get("/bot/shop/-/runs"))
    assert "2 of 3 runs failed or covered only part of the change." in runs


def test_a_maintainer_switches_it_and_a_viewer_cannot(served, maintainer_client, viewer_client):
    assert "A maintainer can switch it on" in words(viewer_client.get(PAGE))
    assert viewer_client.post(SWITCH, {"state": "on"}).status_code == 403
    for state, said in ("shadow", "posts nothing"), ("on", "posts its comments"), ("off", "is off"):
        form = form_with(maintainer_client.get(PAGE), "seen") | {"state": state}
        assert said in words(maintainer_client.post(SWITCH, form, follow=True))
        assert Bot.objects.get().state == state
    assert AuditEntry.objects.filter(actor="maintainer", action="bot.switch").count() == 3
    assert "Choose on" in words(maintainer_client.post(SWITCH, {"state": "loud"}, follow=True))


def test_switching_on_lists_what_is_open_or_says_why_the_forge_refused(
    github_host, maintainer_client
):
    github_host.connect()
    Connection.objects.update(sealed_secret=seal("wrong"))
    refused = maintainer_client.post(SWITCH, {"state": "on"}, follow=True)
    assert 'class="notice error"' in refused.text and "The bot is off" in words(refused)
    Connection.objects.update(sealed_secret=seal(github_host.token))
    number = github_host.open({"cart.py": "total = 1\n"})
    page = words(maintainer_client.post(SWITCH, {"state": "on"}, follow=True))
    assert f"#{number} Add a cart alice Skipped: It was open before" in page


def test_a_switch_from_a_stale_page_waits_to_be_confirmed(served, maintainer_client, admin_client):
    make_bot(served, "shadow")
    form = form_with(maintainer_client.get(PAGE), "seen") | {"state": "on"}
    admin_client.post(SWITCH, {"state": "off"})
    answer = maintainer_client.post(SWITCH, form, follow=True)
    assert "after you opened the page. The bot is off." in words(answer)
    assert Bot.objects.get().state == "off"
    maintainer_client.post(SWITCH, form_with(answer, "state"))
    assert Bot.objects.get().state == "on"


def test_two_peoples_settings_both_stay_and_a_clash_is_shown(
    served, maintainer_client, admin_client
):
    mine, theirs = (form_with(c.get(SETTINGS), "loaded") for c in (maintainer_client, admin_client))
    admin_client.post(SETTINGS, theirs | {"reviews_drafts": "on", "daily_tokens": "500"})
    admin_client.post(SWITCH, {"state": "shadow"})
    clash = maintainer_client.post(SETTINGS, mine | {"language": "中文", "daily_tokens": "0"})
    assert "Someone changed this to “500”" in words(clash)
    again = form_with(clash, "loaded")
    assert "reviews_drafts" in again
    assert maintainer_client.post(SETTINGS, again | {"reviews_drafts": "on"}).status_code == 302
    stored = Bot.objects.values_list("state", "reviews_drafts", "daily_tokens", "language").get()
    assert stored == ("shadow", True, 0, "中文")


@pytest.mark.parametrize("tokens", ["", "-1", "lots", str(2**31)])
def test_a_bad_budget_is_refused_and_what_was_typed_stays(shop, maintainer_client, tokens):
    answer = maintainer_client.post(SETTINGS, {"daily_tokens": tokens, "language": "Dutch"})
    [(field, [error])] = answer.context["form"].errors.items()
    assert field == "daily_tokens" and escape(error) in answer.text
    assert form_with(answer, "loaded")["language"] == "Dutch"
    assert not Bot.objects.exists()


def test_each_skipped_request_says_why_and_can_be_reviewed_now(
    shop, maintainer_client, viewer_client
):
    make_bot(shop)
    for number, skip in enumerate(BotRequest.Skip, 1):
        make_bot_request(number, skip=skip)
    make_bot_request(9, title="Long merged", is_open=False)
    page = words(maintainer_client.get(PAGE))
    assert all(f"Skipped: {skip.label}" in page for skip in BotRequest.Skip)
    assert (page.count("Review now"), "Long merged" in page) == (5, False)
    closed = words(maintainer_client.get(f"{PAGE}&show=closed"))
    assert "Long merged" in closed and "Review now" not in closed
    assert "Review now" not in viewer_client.get(PAGE).text

    answer = maintainer_client.post("/bot/shop/2/review", {"next": PAGE}, follow=True)
    assert "Queue 1 waiting #2 Add the cart" in words(answer)
    assert (words(answer).count("Review now"), reviews_queued()) == (4, ["2"])


def test_a_review_that_cannot_be_made_is_not_promised(shop, maintainer_client, api):
    make_bot(shop)
    make_bot_request(1, is_open=False)
    make_bot_request(2)
    for number in 1, 2:
        page = maintainer_client.post(f"/bot/shop/{number}/review", follow=True)
        assert 'class="notice error"' in page.text and "is queued" not in page.text
        assert api.post(f"{API}/requests/{number}/review").status_code == 400
        Bot.objects.update(state="off")
    assert reviews_queued() == []


def test_the_queue_puts_running_work_first_and_shows_failures(shop, viewer_client, api):
    make_bot(shop, error="The token was refused.")
    make_bot_request(7)
    soon = timezone.now() + timedelta(seconds=5)
    shop.jobs.create(kind="review", subject="5", state="running", leased_until=timezone.now())
    shop.jobs.create(kind="review", subject="7", state="running", leased_until=soon)
    shop.jobs.create(kind="review", subject="8", state="failed", error="No room", finished_at=soon)
    page = words(viewer_client.get(PAGE))
    assert re.search("Queue 2 running #7 Add the cart .* waiting #5", page)
    assert "The bot's job for #8 failed. No room" in page and "The token was refused." in page
    assert "No scheduler" in page
    queue = api.get(API).json()["queue"]
    assert [(one["number"], one["running"]) for one in queue] == [(7, True), (5, False)]
    jobs.note_heartbeat()
    make_bot_request(8, error="No room")
    page = words(viewer_client.get(PAGE))
    assert "No scheduler" not in page and page.count("No room") == 1


def test_runs_show_what_they_cost_and_only_todays_count_against_the_budget(shop, viewer_client):
    make_bot(shop, daily_tokens=5000)
    pull = make_bot_request()
    make_bot_run(pull, tokens=9000, cost=0.0123, started_at=timezone.now() - timedelta(days=2))
    make_bot_run(pull, tokens=1200, trigger="push", state="failed", problems=["qwen timed out."])
    page = words(viewer_client.get(PAGE))
    assert "1,200 of 5,000" in page and "9,000 tokens cost 0.0123" in page
    assert re.search(
        "#7 · review after a push.* a1b2c3d .* 1,200 tokens qwen timed out. failed", page
    )
    assert "The last review failed." in page and "No finding is open" not in page
    troubled = words(viewer_client.get("/bot/shop/-/runs?show=problems"))
    assert "1,200 tokens" in troubled and "9,000" not in troubled

    shop.bot_runs.create(number=3, commit=HEAD, trigger="command", state="complete", tokens=3800)
    page = words(viewer_client.get(PAGE))
    assert "Today's budget is used up" in page and "dry run" in page


def test_reviewers_are_listed_with_their_last_answer_and_no_secret(
    shop, reviewers_file, admin_client, api
):
    served = {"url": "https://models.invalid/hush", "model": "m", "enabled": True}
    defined = {"qwen": served, "glm": served, "7": served, "mine": {"command": ["x", "hush"]}}
    reviewers_file.write_text(json.dumps({"reviewers": defined}))
    pull = make_bot_request()
    make_bot_run(pull, reviewers={"qwen": "Too slow", "glm": ""})
    make_bot_run(pull, reviewers={"qwen": "", "glm": "Answered 500"})
    make_bot_run(pull)
    page, listed = admin_client.get(PAGE), api.get(API)
    expected = (
        "qwen answered .* glm failed .* Answered 500 7 not called yet .* mine not enabled command"
    )
    assert re.search(expected, words(page))
    assert [one["answered"] for one in listed.json()["reviewers"]] == [True, False, None, None]
    assert "hush" not in page.text + listed.text


def test_only_an_admin_reads_what_is_wrong_in_the_reviewers_file(
    shop, reviewers_file, admin_client, viewer_client
):
    reviewers_file.write_text("reviewers: {qwen: {}}")
    assert "give one of url" in admin_client.get(PAGE).text
    page = viewer_client.get(PAGE).text
    assert "cannot be read" in page and str(reviewers_file) not in page
    assert viewer_client.get(API).json()["reviewers"] is None


def test_a_requests_page_tells_what_became_of_each_finding(shop, viewer_client):
    make_bot(shop)
    pull = make_bot_request(check_state="failed", check_commit=HEAD, check_text="1 blocks")
    stored, found = make_run(key="k", events=[{"kind": "answer"}]), make_finding()
    found.keys.create(key=alias_key("0" * 12))
    run = make_bot_run(pull, key="k", overview={"summary": "Adds a cart."})
    make_bot_finding(run, "Refused", state="dismissed", ended_by="bob", reason="On purpose")
    make_bot_finding(run, "Muted", place="filtered", held_because="deny_phrases: typo")
    make_bot_finding(run, "Removed", level="nit", place="capped", finding_id="f" * 12)
    make_bot_finding(run, "Grave", step="0", level="blocking", finding_id="0" * 12)
    page = viewer_client.get("/bot/shop/7")
    assert "2 findings are open. 1 is blocking. check failed" in words(page)
    assert re.search(
        "Adds a cart. .* Grave .* posted on its line .* Muted .* deny_phrases: typo .* "
        "Removed .* held back by the cap .* Dismissed by bob: On purpose",
        words(page),
    )
    assert link(page, "Grave") == found.get_absolute_url() and "f" * 12 not in page.text
    assert link(page, "Trace") == f"/runs/{stored.id}?step=0#step"
    assert f'"/runs/{stored.id}#trace"' in page.text

    twin = viewer_client.get(f"{API}/requests/7").json()
    assert (twin["check"], twin["open_findings"], twin["queued"]) == ("failed", 2, False)
    assert (twin["runs"][0]["run"], twin["findings"][0]["finding"]) == (stored.id, found.id)


def test_findings_from_shadow_mode_stop_counting_after_a_real_review(shop, viewer_client):
    pull = make_bot_request()
    make_bot_finding(make_bot_run(pull, is_shadow=True), place="shadow")
    assert "1 finding is open." in words(viewer_client.get(PAGE))
    make_bot_run(pull)
    assert "No finding is open." in words(viewer_client.get(PAGE))


def test_a_failed_review_says_when_it_is_tried_again_unless_reviews_are_paused(shop, viewer_client):
    make_bot(shop)
    make_bot_run(make_bot_request(), state="failed", retry_at=WHEN)
    assert "2026-03-04 12:00 UTC" in words(viewer_client.get("/bot/shop/7"))
    BotRequest.objects.update(is_paused=True)
    assert "Next try" not in words(viewer_client.get("/bot/shop/7"))


def test_a_check_of_an_earlier_commit_is_not_shown_as_the_requests(shop, viewer_client):
    make_bot_run(make_bot_request(head="b" * 40, check_state="passed", check_commit=HEAD))
    page = words(viewer_client.get(PAGE))
    assert "There was a push after the last review." in page and "check passed" not in page


def test_the_pull_requests_own_page_has_a_line_about_the_bot(shop, viewer_client):
    make_request(7)
    assert 'id="bot"' not in viewer_client.get("/pulls/shop/7").text
    make_bot_request(skip="draft")
    page = viewer_client.get("/pulls/shop/7")
    assert "Bot Skipped: It is a draft." in words(page)
    assert link(page, "See its runs and findings") == "/bot/shop/7"


def test_names_with_slashes_work_and_unknown_numbers_are_missing(maintainer_client):
    make_bot_request(7, connected("acme/7/bot"))
    for start in "/bot/acme/7/bot", "/api/v1/repos/acme/7/bot/bot/requests":
        answers = [maintainer_client.get(f"{start}/{n}").status_code for n in (7, 8, 10**30)]
        assert answers == [200, 404, 404]


def test_hostile_text_stays_text(shop, admin_client):
    plant_bot(shop, "javascript:<script>alert(1)</script> `<img src=x>` [x](javascript:alert(1))")
    for path in PAGE, "/bot/shop/7", "/bot/shop/-/runs", SETTINGS:
        text = admin_client.get(path).text
        assert "&lt;script&gt;alert" in text
        assert not re.search(r'<script>alert|<img src=x|href="javascript', text), path


def test_more_rows_take_no_more_queries(shop, viewer_client):
    make_bot(shop)
    first = make_bot_request(1)

    def queries_with(numbers):
        for number in numbers:
            make_run(key=str(number), events=[{"kind": "answer"}])
            make_bot_run(make_bot_request(number))
            run = make_bot_run(first, key=str(number))
            make_bot_finding(run, step="0", finding_id=make_finding().id)
            shop.jobs.create(kind="review", subject=str(number))
        with CaptureQueriesContext(connection) as queries:
            for path in PAGE, "/bot/shop/1", "/bot/shop/-/runs", f"{API}/requests", f"{API}/runs":
                assert viewer_client.get(path).status_code == 200
        return len(queries)

    assert queries_with([2]) >= queries_with(range(3, 30))


def test_the_api_changes_only_what_it_is_given(served, api, viewer_client):
    assert (api.get(API).json()["state"], Bot.objects.exists()) == ("off", False)
    assert patch(api, state="shadow", daily_tokens=10).status_code == 200
    shown = patch(api, reviews_forks=True).json()
    assert (shown["state"], shown["daily_tokens"], shown["reviews_forks"]) == ("shadow", 10, True)
    for bad in {"state": "loud"}, {"daily_token": 5}, {"daily_tokens": -1}, {"language": "x" * 41}:
        assert patch(api, **bad).status_code == 400
    assert patch(viewer_client, state="on").status_code == 403
    assert api.get(API).json() == shown

    make_bot_request(skip="fork")
    assert api.post(f"{API}/requests/7/review").status_code == 202
    [row] = api.get(f"{API}/requests").json()["results"]
    assert (row["asked"], row["queued"]) == (True, True)


@pytest.fixture
def model(endpoint, reviewers_file):
    qwen = {"url": f"{endpoint.url}/v1", "model": "m", "enabled": True}
    reviewers_file.write_text(json.dumps({"reviewers": {"qwen": qwen}}))
    endpoint.answer = lambda _: report(issue("Input reaches eval", line=1, severity="high"))


def step_behind(client, address):
    return re.search(r'<li id="step">(.*?)</li>', client.get(address).text, re.DOTALL)[1]


@pytest.mark.parametrize(("state", "place"), [("on", "posted on its"), ("shadow", "not posted")])
def test_review_now_leads_to_a_finding_and_the_answer_that_made_it(
    github_host, served, model, maintainer_client, state, place
):
    client, number = maintainer_client, github_host.open({"cart.py": "eval(text)\n"})
    client.post(SWITCH, {"state": state})
    client.post(f"/bot/shop/{number}/review")
    work_until_idle()
    overview, page = words(client.get(PAGE)), client.get(f"/bot/shop/{number}")
    assert "1 finding is open." in overview and "qwen answered" in overview
    assert place in words(page)
    finding = client.get(link(page, "Input reaches eval"))
    for address in link(page, "Trace"), link(finding, "The step that produced this finding"):
        assert "Input reaches eval" in step_behind(client, address)


def test_an_uploaded_review_links_to_the_step_once_its_trace_is_there(
    cli, model, tmp_path, viewer_client
):
    diff, trace = "--- a/cart.py\n+++ b/cart.py\n@@ -0,0 +1 @@\n+eval(text)\n", tmp_path / "t.jsonl"
    upload(cli("review", "--json", "--trace", trace, stdin=diff).stdout)
    address = Finding.objects.get().get_absolute_url()
    assert "The step that produced this finding" not in viewer_client.get(address).text
    upload(trace.read_text(), trace.name)
    step = step_behind(
        viewer_client, link(viewer_client.get(address), "The step that produced this finding")
    )
    assert "<details open>" in step and ">answer<" in step and "Input reaches eval" in step


def test_a_link_to_a_step_turns_to_its_page_of_the_trace(viewer_client):
    run = make_run(events=[{"kind": "answer", "body": f"Said {n}."} for n in range(201)])
    for key, shown in ("99", "1–100"), ("100", "101–200"), ("200", "201–201"):
        page = viewer_client.get(run.events.get(key=key).get_absolute_url())
        assert f"{shown} of 201" in page.text and page.text.count("<details open>") == 1
    assert "is not in this trace" in viewer_client.get(f"/runs/{run.id}?step=gone").text
