"""Webhook deliveries: stored once, worked off narrowly, and never lost."""

import hmac
import json
from datetime import timedelta

import pytest
from django.utils import timezone

from reviews import tasks
from reviews.inbox import working
from reviews.models import Connection, Job, Repository, WebhookEvent
from reviews.services import connections, jobs
from reviews.services.repositories import ensure_repository
from reviews.services.sync import sync_repository
from reviews.services.worker import work_until_idle
from tests.connecting.test_organisations import follow
from tests.forges.fakes import connect
from tests.threads import comment

pytestmark = pytest.mark.django_db


@pytest.fixture
def repo(hub):
    hub.add("shop", with_commit=True)
    follow(hub.connect())
    work_until_idle()
    Job.objects.all().delete()
    for number in 7, 8:
        hub.open_pull(number, comment(number, pull=number))
    hub.requests.clear()
    return Repository.objects.get()


@pytest.fixture
def send(client):
    def sending(id, number=7, kind="pull_request_review_comment", project="Acme/Shop", **more):
        payload = {"action": "created", "repository": {"full_name": project}} | more
        body = json.dumps(payload | ({"pull_request": {"number": number}} if number else {}))
        signature = hmac.new(b"hook-secret", body.encode(), "sha256").hexdigest()
        headers = {"X-Hub-Signature-256": f"sha256={signature}", "X-GitHub-Event": kind}
        headers |= {"X-GitHub-Delivery": id} if id else {}
        address = f"/api/v1/hooks/{Connection.objects.get().pk}"
        assert client.post(address, body, "application/json", headers=headers).status_code == 202

    return sending


def states():
    return list(WebhookEvent.objects.order_by("id").values_list("state", flat=True))


def let_pauses_pass():
    WebhookEvent.objects.update(retry_at=timezone.now())
    Connection.objects.update(blocked_until=None)
    working.schedule_leftovers()
    work_until_idle()


def test_a_delivery_is_answered_at_once_and_only_its_request_is_fetched(hub, repo, send):
    send("a")
    send("b")
    assert (hub.requests, states()) == ([], ["waiting", "waiting"])
    work_until_idle()
    assert [finding.pull_request for finding in repo.findings.all()] == [7]
    assert (states(), len(hub.sent("pulls/7$"))) == (["done", "done"], 1)
    assert not hub.sent(r"/pulls$|/8|\.git/|/orgs/")
    assert {str(event) for event in repo.events.all()} == {"pull_request_review_comment created"}


@pytest.mark.parametrize("id", ["a", ""])
def test_a_redelivery_adds_no_work(hub, repo, send, id):
    send(id)
    work_until_idle()
    hub.requests.clear()
    send(id)
    work_until_idle()
    assert (states(), hub.requests, Job.objects.count()) == (["done"], [], 1)
    send(id and "b", 8)
    assert states() == ["done", "waiting"]


def test_each_repository_of_the_project_gets_the_news(repo, send):
    connections.attach(twin := ensure_repository("twin"), repo.forge, repo.project, [], "tests")
    send("a")
    work_until_idle()
    assert (repo.findings.count(), twin.findings.count()) == (1, 1)


def test_an_event_outlives_a_worker_that_is_killed(repo, send, monkeypatch):
    def die(*_):
        raise SystemExit

    send("a")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("reviews.services.forge.threads.ingest", die)
        work_until_idle()
    assert states() == ["waiting"]
    Job.objects.update(leased_until=timezone.now())
    work_until_idle()
    assert (states(), repo.findings.count()) == (["done"], 1)


def test_a_rate_limit_is_waited_out_however_often_it_comes(hub, repo, send):
    hub.fail("pulls/7$", 429, times=working.MAX_ATTEMPTS + 1, Retry_After=600)
    send("a")
    work_until_idle()
    working.schedule_leftovers()
    assert not jobs.runnable().exists()
    for _ in range(working.MAX_ATTEMPTS + 1):
        assert states() == ["waiting"]
        let_pauses_pass()
    assert (states(), repo.findings.count()) == (["done"], 1)


def test_a_failing_event_holds_up_no_other_and_is_left_to_polling(hub, repo, send, admin_client):
    hub.fail("pulls/7$", 500, times=100)
    send("a")
    send("b", 8)
    work_until_idle()
    for _ in range(working.MAX_ATTEMPTS - 1):
        assert states() == ["waiting", "done"]
        let_pauses_pass()
    assert states() == ["failed", "done"]
    page = admin_client.get(f"/connections/{repo.forge_id}").text
    assert "GitHub answered 500" in page and "pull_request_review_comment created" in page
    hub.faults.clear()
    sync_repository(repo)
    assert (repo.findings.count(), jobs.unresolved().count()) == (2, 0)


def test_a_push_fetches_git_and_calls_no_api(hub, repo, send):
    hub.gits["shop"].commit("Two")
    send("a", None, "push")
    send("b", None, "star")
    send("c", None, "workflow_run", action="completed")
    work_until_idle()
    assert (repo.commits.count(), hub.sent("/api/")) == (2, [])
    assert [event.work for event in repo.events.order_by("id")] == ["code", "none", "none"]


def test_a_finished_ci_run_has_its_artifacts_read(hub, repo, send):
    Repository.objects.update(ci_artifacts=["review"])
    hub.routes["GET .*/actions/artifacts"] = {"total_count": 0, "artifacts": []}
    send("a", None, "workflow_run", action="in_progress")
    assert not Job.objects.exists()
    send("b", None, "workflow_run", action="completed")
    work_until_idle()
    assert [request.path.rpartition("/")[2] for request in hub.requests] == ["artifacts"]


def test_an_unknown_repository_has_its_organisation_listed_once(hub, repo, send):
    hub.add("blog", with_commit=True)
    send("a", project="other/blog")
    work_until_idle()
    assert hub.requests == []
    send("b", None, "repository", "acme/blog")
    work_until_idle()
    assert Repository.objects.get(name="blog").commits.count() == 1
    hub.requests.clear()
    for id in "cde":
        send(id, project="acme/left-out")
        work_until_idle()
    assert len(hub.sent("/orgs/")) == 1


def test_a_wider_installation_has_the_organisation_listed(hub, repo, send):
    hub.add("blog")
    send("a", None, "installation_repositories", repository=None)
    work_until_idle()
    assert Repository.objects.count() == 2


def test_old_events_are_pruned_unless_they_still_wait(repo, send):
    for id in "ab":
        send(id)
    work_until_idle()
    send("c")
    repo.events.exclude(delivery="b").update(received_at=timezone.now() - timedelta(days=8))
    tasks.tidy()
    assert sorted(event.delivery for event in repo.events.all()) == ["b", "c"]


def test_gitlabs_resend_is_known_by_its_idempotency_key(gitlab, client):
    repo = connect(gitlab)
    payload = {"object_kind": "merge_request", "project": {"path_with_namespace": "acme/shop"}}
    payload["object_attributes"] = {"iid": 3, "action": "merge"}
    for attempt in "12":
        headers = {"X-Gitlab-Token": "hook-secret", "X-Gitlab-Event": "Merge Request Hook"}
        headers |= {"Idempotency-Key": "k", "X-Gitlab-Webhook-UUID": attempt}
        client.post(f"/api/v1/hooks/{repo.forge_id}", payload, "application/json", headers=headers)
    stored = repo.events.values_list("delivery", "kind", "action", "number", "work")
    assert list(stored) == [("k", "Merge Request Hook", "merge", 3, "request")]
