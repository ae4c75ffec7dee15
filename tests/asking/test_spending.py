"""Who may ask, what they pay for, and whose answers they see."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from knowledge.asking import service, writing
from knowledge.models import Consulted, Question
from ocr_web.accounts.tokens import create_token
from ocr_web.teams.models import Team
from reviews.domain.access import Role
from reviews.models import AuditEntry, Repository
from reviews.services import repositories
from tests.asking.scenes import QUESTION, discussed, post, sent
from tests.factories import make_finding, make_repo
from tests.remote_agents.calls import bearing, call, limited_token
from tests.scoping.scenes import person

PAGE = f"/search?q={QUESTION}"
ASK = f"/search/ask?q={QUESTION}"


@pytest.fixture(autouse=True)
def shop(model):
    return discussed().repo


def pass_time(**length):
    ago = timedelta(**length)
    Question.objects.update(asked_at=F("asked_at") - ago, ends_at=F("ends_at") - ago)


def test_a_question_is_paid_for_once_until_its_hits_change(model, api):
    assert post(api).json() == post(api, f" {QUESTION}\n").json()
    assert len(model.requests) == 1
    make_finding("Redis is down")
    assert len(post(api).json()["sources"]) == 2
    assert list(AuditEntry.objects.filter(action="ask.send").values_list("actor", "detail")) == [
        ("token:tests", "qwen")
    ] * len(model.requests)


def test_a_failure_stands_for_a_minute_so_that_polling_does_not_pay_again(model, api):
    model.fail("POST", 401, times=1)
    assert [post(api).status_code, post(api).status_code] == [502, 502]
    pass_time(seconds=61)
    assert (post(api).status_code, len(model.requests)) == (200, 2)


def test_a_person_and_their_tokens_share_one_hourly_limit(model, settings, viewer_client, api):
    settings.ASK_PER_HOUR = 2
    first, second = (bearing(create_token(n, Role.VIEWER, viewer_client.user)) for n in "ab")
    viewer_client.post(ASK)
    assert not call(first, "ask", question="redis")["isError"]
    pass_time(minutes=45)
    refused = post(second, "sessions")
    assert refused.status_code == 429 and 0 < int(refused["Retry-After"]) <= 15 * 60
    assert (
        "hourly limit of questions, which is 2"
        in viewer_client.post(ASK, {"again": 1}, follow=True).text
    )
    assert (post(second).status_code, len(model.requests)) == (200, 2)
    assert post(api).status_code == 200
    pass_time(minutes=16)
    assert post(second, "sessions").status_code == 200
    assert Question.objects.count() == Consulted.objects.count() == 2


def test_few_questions_run_at_once_and_a_lost_one_frees_its_place(monkeypatch):
    monkeypatch.setattr(writing, "write_in_background", lambda *_: None)
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 0)
    one, two, three = (bearing(create_token(name)) for name in "abc")
    asked = (one, "redis"), (one, "redis"), (one, "sessions"), (one, "restart")
    asked += (two, "redis"), (two, "sessions"), (three, "redis")
    assert [post(*pair).status_code for pair in asked] == [202, 202, 202, 429, 202, 202, 429]
    pass_time(seconds=200)
    assert "the server was restarted" in post(one, "redis").json()["message"]
    assert post(three, "redis").status_code == 202


def test_strangers_and_upload_tokens_may_not_ask_and_bad_input_costs_nothing(model, shop, api):
    assert post(Client()).status_code == 401
    assert post(bearing(create_token("ci", shop))).status_code == 403
    wrong = post(api, " "), post(api, "redis " * 200), post(api, "a\0"), post(api, repo="none")
    assert [answer.status_code for answer in wrong] == [400, 400, 400, 404]
    assert model.requests == []


def test_the_model_reads_only_what_the_caller_may_and_has_in_view(model, shop, admin_client):
    make_finding("Quokka sessions are in Redis", make_repo("vault", is_restricted=True))
    Team.objects.create(name="sales", role=Role.VIEWER).repos.add(shop)

    def read_after(_):
        return {source["repository"] for source in sent(model)["sources"]}

    assert read_after(admin_client.post(ASK)) == {"shop", "vault"}
    assert read_after(admin_client.post(ASK + "&team=sales")) == {"shop"}
    assert "Written by" in admin_client.get(PAGE + "&team=sales").text
    assert read_after(admin_client.post(ASK + "&repo=vault")) == {"vault"}
    assert read_after(person("outsider").post(ASK)) == {"shop"}
    assert read_after(call(bearing(limited_token(shop)), "ask", question=QUESTION)) == {"shop"}
    assert read_after(post(bearing(create_token("all")), query="?team=sales")) == {"shop"}
    assert admin_client.post(ASK + "&team=none").status_code == 404
    admin_client.post(ASK + "&period=7d")
    assert len(model.requests) == 6


def test_a_kept_answer_goes_when_any_of_its_sources_is_out_of_reach(viewer_client, admin_client):
    vault = make_finding("Quokka likes Redis", make_repo("vault")).repo
    for client in viewer_client, admin_client:
        assert "Written by" in client.post(ASK, follow=True).text
    assert "Written by" not in person("colleague").get(PAGE).text
    Repository.objects.filter(pk=vault.pk).update(is_restricted=True)
    assert "Written by" not in viewer_client.get(PAGE).text
    assert "Written by" in admin_client.get(PAGE).text
    repositories.remove(vault)
    assert "Written by" not in admin_client.get(PAGE).text
    assert "Quokka" not in str(list(Consulted.objects.values()))
