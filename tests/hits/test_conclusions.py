"""A hit says what was decided, by whom and why."""

from datetime import UTC, datetime
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from knowledge.models import Decision
from knowledge.queries.conclusions import Source, conclusions_of
from knowledge.queries.index import key_of
from knowledge.queries.results import _dressed
from knowledge.search.parser import parse
from knowledge.services import decisions, searching
from reviews.domain.outcomes import opinions
from reviews.domain.outcomes.verdicts import Basis, Outcome, Proof
from reviews.models import PullRequest
from reviews.queries.evidence import standing_evidence
from reviews.services.verdicts import evidence
from tests.remote_agents.calls import call
from tests.threads import comment, reply, thread

pytestmark = pytest.mark.django_db
WHEN = datetime(2026, 2, 3, tzinfo=UTC)
POINT = "Sessions in Redis are lost on a restart."
VERDICT = "This is intentional, and we are not going to change it in this service."
WHY = "Auditors require that every login expires with a deploy (e.g. after a key rotation)."
REFUSAL = f"{VERDICT} {WHY}"
UNCLEAR = "The gateway team owns the timeout, and their runbook lists the cluster settings."


def raised(*replies, body=POINT, id=1):
    return thread(comment(id, body, "rita"), *replies)


def concluded(finding):
    finding.refresh_from_db()
    return conclusions_of([finding])[finding.id]


def hits(query="redis"):
    return searching.search(query).as_json()["results"]


def prove(finding, key, basis, outcome, actor, reason):
    evidence.record({finding.id: [Proof(key, basis, outcome, WHEN, actor, reason)]})


def test_every_surface_gives_the_same_conclusion(api, admin_client, capsys):
    finding = raised(reply(2, REFUSAL), body=f"and this? {POINT}")
    PullRequest.objects.update_or_create(
        repo=finding.repo, number=7, defaults={"title": "Add <SSO>"}
    )
    [hit] = api.get("/api/v1/search?q=why redis").json()["results"]
    assert (hit["title"], hit["reason"], hit["by_meaning"]) == (POINT, VERDICT, False)
    assert hit["conclusion"] == {
        "outcome": finding.outcome,
        "rests_on": "reply",
        "reply": {
            "label": "Deciding reply",
            "text": REFUSAL,
            "author": "alice",
            "date": "2026-01-05T10:02:00Z",
            "url": None,
        },
        "explanation": None,
        "model": None,
        "pull_request": {"number": 7, "title": "Add <SSO>", "url": "/pulls/shop/7"},
        "decisions": [],
    }
    searched = call(api, "search", query="redis")["structuredContent"]["results"][0]
    for given in searched, call(api, "finding", id=finding.id)["structuredContent"]:
        assert given["conclusion"]["reply"] == hit["conclusion"]["reply"]
        assert given["conclusion"]["pull_request"]["url"] == "http://testserver/pulls/shop/7"
    page = admin_client.get("/search?q=redis").text
    for words in REFUSAL, "Deciding reply", "alice", "2026-01-05", "#7 Add &lt;SSO&gt;":
        assert words in page
    assert f"Deciding reply · alice: {REFUSAL}" in admin_client.get("/search/live?q=red").text
    call_command("search", "redis")
    printed = capsys.readouterr().out
    assert f"Deciding reply · alice · 2026-01-05: {REFUSAL}" in printed
    assert f"Verdict: {finding.outcome} · Pull request #7 Add <SSO>" in printed


def test_the_reason_is_in_the_reply_before_a_closing_done():
    replies = reply(2, "Does that matter?"), reply(3, WHY, "rita"), reply(4, "Done")
    found = concluded(raised(*replies))
    assert (found.outcome, found.reply.text, found.reply.author) == ("accepted", "Done", "alice")
    assert (found.explanation.text, found.explanation.author) == (WHY, "rita")


def test_the_reviewers_argument_is_not_the_reason_for_a_refusal():
    found = concluded(raised(reply(2, WHY, "rita"), reply(3, "Won't fix.")))
    assert (found.outcome, found.reply.text, found.explanation) == ("wont_fix", "Won't fix.", None)


def test_the_deciding_reply_is_not_simply_the_last():
    found = concluded(raised(reply(2, REFUSAL), reply(3, "OK, thanks for explaining.", "rita")))
    assert (found.reply.text, found.explanation) == (REFUSAL, None)


def test_a_chinese_reply_keeps_its_reason():
    said = "这是有意设计的。因为审计要求每次发布后所有登录都失效。"
    found = concluded(raised(reply(2, said), body="会话存在 Redis 里，重启后会丢失。"))
    assert (found.rests_on, found.reply.text) == (Source.REPLY, said)


def test_an_answer_is_not_called_a_decision(admin_client):
    finding = raised(reply(2, "Build passed on the main runner.", "ci[bot]"), reply(3, UNCLEAR))
    found = concluded(finding)
    assert (found.outcome, found.rests_on, found.reply.text) == ("open", Source.ANSWER, UNCLEAR)
    page = admin_client.get("/search?q=redis").text
    assert "Answer, with no verdict" in page
    assert "Deciding" not in page


def test_a_reviewers_own_afterthought_is_no_answer():
    found = concluded(raised(reply(2, WHY, "rita")))
    assert (found.rests_on, found.reply, found.pull_request.number) == (Source.NOTHING, None, 7)


def test_a_manual_verdict_replaces_the_reply_that_it_overrules():
    finding = raised(reply(2, "Fixed."))
    prove(finding, "manual:1", Basis.MANUAL, Outcome.WONT_FIX, "mia", REFUSAL)
    found = concluded(finding)
    assert [(label, r.author, r.at, r.text) for label, r in found.labelled] == [
        ("Verdict set manually", "mia", WHEN, REFUSAL)
    ]


def test_a_fix_that_only_the_code_shows_is_nobodys_words():
    finding = raised()
    prove(finding, "code:", Basis.CODE, Outcome.ACCEPTED, "git", "The flagged lines were edited.")
    found = concluded(finding)
    assert (found.reply_label, found.reply.author) == ("Seen only in the code", "")
    assert found.remarks == []


def test_a_models_reading_is_labelled_and_quotes_the_person():
    finding = raised(reply(2, UNCLEAR), reply(3, "I see.", "rita"))
    key = opinions.key_on(standing_evidence([finding.id])[finding.id]) + "asked"
    prove(finding, key, Basis.STATEMENT, Outcome.WONT_FIX, "model:judge-1", UNCLEAR[:40])
    found = concluded(finding)
    assert (found.outcome, found.reply.author, found.reply.text) == ("wont_fix", "alice", UNCLEAR)
    assert found.reply_label == "A model's reading of this reply (judge-1)"


@pytest.mark.parametrize(
    ("body", "said", "title"),
    [
        ("and this?", f"Good catch, thanks! {POINT}", POINT),
        ("Can be const.", "Done", "In `cart.py`: Can be const."),
        ("and this?", "Done", "A comment on `cart.py`"),
        ("```suggestion\ntotal = 0\n```", "Done", "A suggested change to `cart.py`"),
    ],
)
def test_a_comment_with_no_point_is_titled_by_a_reply_or_its_subject(body, said, title):
    raised(reply(2, said), body=body)
    assert [hit["title"] for hit in hits("kind:finding")] == [title]


def test_a_match_in_a_reply_that_is_not_quoted_is_still_shown():
    raised(reply(2, REFUSAL), reply(3, "Then tell the [helpdesk](1).", "rita"))
    [result] = searching.search("helpdesk").found.results
    assert "tell the <mark>helpdesk</mark>." in result.context.html


def test_a_hit_with_none_of_the_words_shows_its_comment_and_conclusion(admin_client, monkeypatch):
    finding = raised(reply(2, REFUSAL), body=f"{POINT} Users must log in again.")
    key = key_of("finding", finding.repo_id, finding.id)
    [result] = _dressed([key], parse("会话"), by_meaning={key})
    assert (result.title.text, result.context.text) == (POINT, "Users must log in again.")
    answer = searching.Answer(searching.Results(1, [result]))
    assert answer.as_json()["results"][0]["by_meaning"] is True
    monkeypatch.setattr(searching, "search", lambda *_: answer)
    page = admin_client.get("/search?q=会话").text
    assert "found by meaning" in page
    assert REFUSAL in page


def test_more_hits_take_no_more_queries():
    def queries(count):
        searching.search("redis")
        with CaptureQueriesContext(connection) as made:
            assert len(searching.search("redis", spelling=False).found.results) == count
        return len(made)

    def add(n):
        finding = thread(comment(n, POINT, "rita", pull=n), reply(n + 20, REFUSAL, to=n))
        decisions.save(Decision(repo=finding.repo, title=f"Redis {n}"), "mia", [finding])

    add(1)
    few = queries(2)
    for n in range(2, 7):
        add(n)
    assert queries(12) == few


def test_a_recorded_decision_keeps_the_whole_reason_and_its_thread_links_to_it(admin_client):
    finding = raised(reply(2, REFUSAL), body=f"and this?\n{POINT}")
    decision = decisions.record([finding], "mia")
    assert decision.reason == REFUSAL
    assert decision.title.endswith(f": {POINT}")
    recorded, own = (hit["conclusion"] for hit in hits())
    assert (recorded["outcome"], recorded["rests_on"]) == ("settled", "decision")
    assert (recorded["reply"]["text"], recorded["reply"]["author"]) == (REFUSAL, "mia")
    assert [one["url"] for one in own["decisions"]] == [decision.get_absolute_url()]
    assert "Recorded as the decision" in admin_client.get("/search?q=redis").text
    assert "alice" in admin_client.get(decision.get_absolute_url()).text


def test_a_successor_keeps_the_threads(admin_client):
    finding = raised(reply(2, REFUSAL))
    old = decisions.record([finding], "mia")
    new = decisions.save(Decision(repo=old.repo, title="Use Postgres"), "mia", supersedes=old)
    assert list(new.sources.all()) == list(old.sources.all()) == [finding]
    assert concluded(finding).decisions == [new]
    [outdated] = hits("redis kind:decision")
    assert outdated["conclusion"]["outcome"] == "superseded"
    assert outdated["conclusion"]["decisions"][0]["id"] == new.pk


def test_an_upgrade_gives_threads_back_to_every_successor():
    finding = raised(reply(2, REFUSAL))
    last = decisions.record([finding], "mia")
    for title in "Second", "Third":
        last = decisions.save(Decision(repo=last.repo, title=title), "mia", supersedes=last)
        last.sources.clear()
    import_module("knowledge.migrations.0005_successors_keep_threads").hand_on(apps, None)
    assert list(last.sources.all()) == [finding]


def test_lists_and_a_findings_page_show_no_markup(admin_client):
    finding = raised(reply(2, "Won't fix, see the [runbook](1)."), body="Close the [indexer](1)")
    decision = decisions.record([finding], "mia")
    pages = finding.get_absolute_url(), decision.get_absolute_url(), "/search?q=indexer"
    for address in *pages, "/findings", "/decisions":
        page = admin_client.get(address, follow=True).text
        assert "Close the" in page
        assert "](1)" not in page, address


def test_each_thread_of_a_decision_links_to_it_once():
    both = [raised(reply(n + 10, REFUSAL, to=n), id=n) for n in (1, 2)]
    decision = decisions.record(both, "mia")
    assert decision.reason == REFUSAL
    assert [one.decisions for one in conclusions_of(both).values()] == [[decision], [decision]]
    assert concluded(both[0]).decisions == [decision]
