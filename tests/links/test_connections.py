"""A connection's pages say what is true of it, and what a change would lose before it does."""

import io

import pytest
from django.core.management import call_command
from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.models import Connection, Delivery, Finding, Repository
from reviews.services import connections
from reviews.services.forge import threads
from reviews.services.links import tickets
from reviews.services.links.deliver import deliver_due
from reviews.services.repositories import ensure_repository
from reviews.services.sync import sync_repository
from tests.factories import make_finding
from tests.forges.fakes import connect, pull
from tests.links.forms import form_with
from tests.threads import comment, reply, verdict

pytestmark = pytest.mark.django_db
WORKING, FAILING = ">working<", ">failing<"
OTHER_HOST = "https://other.example"


def sync(name="shop"):
    sync_repository(Repository.objects.get(name=name))


@pytest.fixture
def judged(github):
    """A finding whose verdict rests on a reply in acme/shop. acme/web has a #7 too."""
    github.pulls, github.comments = [pull(7)], [comment(), reply(2, "False positive.")]
    github.routes["GET /api/v3/repos/acme/web/pulls"] = [pull(7)]
    github.routes["GET /api/v3/repos/acme/web/pulls/.*comments"] = [comment(50, "Close the file")]
    sync_repository(connect(github))
    return Finding.objects.get()


def test_a_token_that_cannot_read_the_repository_fails_the_test(github, admin_client):
    repo = connect(github)
    github.fail("/repos/", 404, times=1)
    page = admin_client.post(f"/connections/{repo.forge_id}/test", follow=True).text
    assert FAILING in page and "cannot read acme/shop" in page
    page = admin_client.post(f"/connections/{repo.forge_id}/test", follow=True).text
    assert WORKING in page and "answered 404" not in page


def test_one_repositorys_success_does_not_hide_anothers_failure(github, admin_client):
    forge, hidden = connect(github).forge, ensure_repository("hidden")
    connections.attach(hidden, forge, "acme/hidden", [], "tests")
    with pytest.raises(UserError):
        sync("hidden")
    sync()
    assert FAILING in admin_client.get("/connections").text
    connections.attach(hidden, None, "", [], "tests")
    assert WORKING in admin_client.get("/connections").text


def test_readable_threads_do_not_hide_unreadable_artifacts(github, admin_client):
    connect(github, ["review"])
    github.fail("artifacts", 403, times=1)
    with pytest.raises(UserError):
        sync()
    assert FAILING in admin_client.get("/connections").text


def test_the_overview_says_when_a_repositorys_figures_have_stopped(github, judged, viewer_client):
    ensure_repository("other")
    github.fail("/repos/", 404, times=1)
    with pytest.raises(UserError):
        sync()
    assert "figures for shop have stopped" in viewer_client.get("/").text
    assert "have stopped" not in viewer_client.get("/?repo=other").text
    sync()
    assert "have stopped" not in viewer_client.get("/").text


def test_a_programming_error_is_logged_and_not_blamed_on_the_url(github, monkeypatch, caplog):
    github.pulls = [pull(7)]
    monkeypatch.setattr(threads, "ingest", lambda artifact: artifact.misspelt)
    with pytest.raises(UserError, match=r"A fault in ocr-web \(AttributeError\)"):
        sync_repository(connect(github))
    assert "misspelt" in caplog.text
    assert not Connection.objects.get().is_failing


@pytest.mark.parametrize(
    ("answer", "said"), [(b"<html>", "Check the URL"), ([{"number": 7}], "cannot read")]
)
def test_an_answer_of_another_shape_is_the_services_failure(github, answer, said):
    github.routes["GET /api/v3/repos/acme/shop/pulls"] = answer
    with pytest.raises(UserError, match=said):
        sync_repository(connect(github))
    assert Connection.objects.get().is_failing


def test_a_date_in_the_future_does_not_hide_later_changes(github):
    github.pulls = [pull(1, "2099-01-01T00:00:00Z")]
    sync_repository(repo := connect(github))
    github.pulls.append(pull(2, timezone.now().isoformat()))
    sync()
    assert repo.requests.count() == 2


def test_a_change_of_host_asks_before_it_drops_the_token(jira, admin_client):
    connections.check(connection := jira.connect())
    url = f"/connections/{connection.pk}"
    asked = admin_client.post(url, form_with(admin_client.get(url), "url") | {"url": OTHER_HOST})
    assert Connection.objects.get().sealed_secret
    assert "drops the stored token" in asked.text
    page = admin_client.post(url, form_with(asked, "url"), follow=True).text
    assert Connection.objects.values_list("base_url", "sealed_secret").get() == (OTHER_HOST, "")
    assert "token was dropped" in page and WORKING not in page


def test_a_change_of_host_with_a_new_token_is_saved_at_once(jira, admin_client):
    url = f"/connections/{jira.connect().pk}"
    typed = form_with(admin_client.get(url), "url") | {"url": OTHER_HOST, "secret": "new"}
    assert admin_client.post(url, typed).status_code == 302
    assert Connection.objects.get().sealed_secret


def test_moving_a_forge_to_another_host_warns_of_its_verdicts(judged, admin_client):
    url = f"/connections/{Connection.objects.get().pk}"
    typed = form_with(admin_client.get(url), "url") | {"url": OTHER_HOST, "secret": "new"}
    asked = admin_client.post(url, typed)
    assert "for: shop." in asked.text and "can be retracted" in asked.text
    assert admin_client.post(url, form_with(asked, "url") | {"secret": "new"}).status_code == 302


def test_two_admins_edits_of_a_connection_both_stay(jira, admin_client):
    url = f"/connections/{jira.connect().pk}"
    opened = form_with(admin_client.get(url), "url")
    jira.connect(projects="SHOP OPS", dry_run=True)
    admin_client.post(url, opened | {"issue_type": "Bug"})
    saved = Connection.objects.get().options
    assert (saved["projects"], saved["issue_type"]) == (["SHOP", "OPS"], "Bug")
    assert saved["dry_run"]


def test_a_refused_form_names_the_cause_and_asks_for_the_token_again(admin_client):
    typed = {"name": "jira", "url": OTHER_HOST, "secret": "hush-1", "projects": "shop-12"}
    page = admin_client.post("/connections/new/jira", typed).text
    assert "project key, such as SHOP" in page and "should match pattern" not in page
    assert "Enter it again" in page and "hush-1" not in page


def test_another_project_is_previewed_before_verdicts_are_retracted(judged, admin_client):
    url, settings = "/sources/shop/-/forge", admin_client.get("/sources/shop/-/settings")
    asked = admin_client.post(url, form_with(settings, "project") | {"project": "acme/web"})
    assert Repository.objects.get().project == "acme/shop"
    assert "retracted. That can affect 1 verdict." in asked.text
    admin_client.post(url, form_with(asked, "project"))
    sync()
    assert (verdict(judged), Finding.objects.count()) == (("open", ""), 2)


def test_removing_a_forge_keeps_its_verdicts_and_remembers_its_project(
    judged, github, admin_client
):
    admin_client.post(f"/connections/{Connection.objects.get().pk}/remove")
    forge = connections.save(Connection(kind="github"), "cy", url=github.url, secret="good")
    opened = form_with(admin_client.get("/sources/shop/-/settings"), "project")
    opened |= {"forge": forge.pk}
    asked = admin_client.post("/sources/shop/-/forge", opened | {"project": "acme/web"})
    assert "retracted" in asked.text
    assert admin_client.post("/sources/shop/-/forge", opened).status_code == 302
    sync()
    assert (verdict(judged), Finding.objects.count()) == (("false_positive", "statement"), 1)


def test_a_dry_run_of_connect_says_what_would_be_lost(judged):
    before, said = Connection.objects.values().get(), io.StringIO()
    given = "--url", OTHER_HOST, "--repo", "shop", "--project", "acme/web", "--dry-run"
    call_command("connect", "github", *given, stderr=said, stdout=io.StringIO())
    assert "token is dropped" in said.getvalue() and "retracted" in said.getvalue()
    assert Connection.objects.values().get() == before
    assert Repository.objects.get().project == "acme/shop"


def test_removing_a_connection_is_previewed(jira, admin_client):
    url = f"/connections/{jira.connect().pk}/remove"
    tickets.request_ticket(make_finding(), "", "cy")
    page = admin_client.get(url).text
    assert "1 call that was not delivered" in page and "Findings keep their tickets" in page
    assert "was removed" in admin_client.post(url, follow=True).text
    assert not Delivery.objects.exists()


def test_a_call_that_can_never_work_can_be_discarded(jira, admin_client):
    jira.connect(projects="OPS")
    tickets.request_ticket(make_finding(), "", "cy")
    deliver_due()
    assert "Discard 1 failed call?" in admin_client.get("/connections/discard").text
    assert "Not delivered" not in admin_client.post("/connections/discard", follow=True).text
