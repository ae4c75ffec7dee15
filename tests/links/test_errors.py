"""Who may store, change and delete a production error, and what its page says."""

import hmac
import html
import json
import re

import pytest
from django.test import Client

from ocr_web.accounts.tokens import create_token
from reviews.domain.access import Role
from reviews.models import AuditEntry, Connection, Finding, Incident, Lead
from reviews.services.links.deliver import deliver_due
from tests.links.fakes import EVENT_ID, event, flagged_then_moved
from tests.reports import issue, report, upload

pytestmark = pytest.mark.django_db
INCIDENTS = "/api/v1/incidents"


@pytest.fixture
def reader():
    return Client(headers={"Authorization": f"Bearer {create_token('reader', Role.VIEWER)}"})


@pytest.fixture
def stored(api, git):
    flagged_then_moved(git)
    api.post(INCIDENTS, event(), "application/json")
    return Incident.objects.get()


def rows():
    return list(Incident.objects.values()), list(Lead.objects.values())


def test_a_viewer_cannot_replace_a_stored_error(stored, reader, viewer_client):
    before, other = rows(), event("/srv/app/other.py", dateCreated="2026-01-27T12:00:00Z")
    answer = reader.post(INCIDENTS, other, "application/json").json()
    page = viewer_client.post("/errors", {"error": json.dumps(other)}, follow=True)
    assert rows() == before
    assert (answer["warnings"], answer["stored"]) == ([], False)
    assert "No warning found" in page.text and "This answer was not stored" in page.text


def test_a_viewer_gets_the_answer_for_a_new_error_and_stores_nothing(git, reader, viewer_client):
    flagged_then_moved(git)
    answer = reader.post(INCIDENTS, event(), "application/json").json()
    page = viewer_client.post("/errors", {"error": json.dumps(event())}, follow=True)
    assert rows() == ([], [])
    assert [warning["match"] for warning in answer["warnings"]] == ["line", "file"]
    assert "An empty cart divides by zero" in page.text


def test_a_viewer_who_asks_by_reference_stores_nothing(git, sentry, reader, viewer_client):
    flagged_then_moved(git)
    sentry.connect()
    answer = reader.post(f"{INCIDENTS}?ref=SHOP-4F").json()
    waiting = viewer_client.post("/errors", {"error": "SHOP-4F"})["Location"]
    deliver_due()
    page = viewer_client.get(waiting, follow=True)
    assert rows() == ([], [])
    assert answer["warnings"][0]["match"] == "line"
    assert "An empty cart divides by zero" in page.text


def test_a_viewer_who_looks_again_sees_new_matches_and_old_decisions(stored, viewer_client, reader):
    stored.leads.filter(match="line").update(state="dismissed")
    upload(report(issue("Named later", "b.py", **{"sentry-event-id": EVENT_ID})))
    before = rows()
    page = viewer_client.post(stored.get_absolute_url(), follow=True)
    answer = reader.post(f"{INCIDENTS}?ref={EVENT_ID}").json()
    assert rows() == before
    assert "Named later" in page.text
    assert [warning["message"] for warning in answer["warnings"]] == ["Named later", "Odd"]


def test_a_replacement_is_audited_and_a_repeat_is_not(stored, maintainer_client):
    for given in event(), event(line=3):
        maintainer_client.post("/errors", {"error": json.dumps(given)})
    entries = AuditEntry.objects.filter(action="error.replace").values_list("actor", "detail")
    assert list(entries) == [("maintainer", f"{EVENT_ID}: frames")]


def test_a_maintainer_deletes_an_error_after_a_preview(stored, maintainer_client, viewer_client):
    stored.leads.filter(match="line").update(state="confirmed")
    url = f"/errors/{stored.pk}/remove"
    assert viewer_client.post(url).status_code == 403
    assert "1 match that someone confirmed" in maintainer_client.get(url).text
    assert Incident.objects.exists()
    maintainer_client.post(url)
    assert (rows(), Finding.objects.count()) == (([], []), 2)
    assert AuditEntry.objects.first().action == "error.remove"


def test_only_a_maintainers_token_deletes_an_error(stored, api, reader):
    url = f"{INCIDENTS}/{stored.pk}"
    assert (reader.delete(url).status_code, reader.get(url).json()["event_id"]) == (403, EVENT_ID)
    assert (api.delete(url).status_code, api.get(url).status_code) == (204, 404)


def test_a_deleted_error_that_sentry_sends_again_is_matched_again(git, sentry, api, client):
    flagged_then_moved(git)
    hook, body = f"/api/v1/hooks/{sentry.connect().pk}", json.dumps({"data": {"error": event()}})
    signed = {"Sentry-Hook-Signature": hmac.new(b"sign", body.encode(), "sha256").hexdigest()}
    for _ in range(2):
        client.post(hook, body, "application/json", headers=signed)
        deliver_due()
        assert Lead.objects.count() == 2
        assert api.delete(f"{INCIDENTS}/{Incident.objects.get().pk}").status_code == 204


def test_an_id_with_no_sentry_says_that_only_the_id_is_known(maintainer_client):
    page = maintainer_client.post("/errors", {"error": EVENT_ID}, follow=True).text
    assert "no frame in your own code" not in page and "just now" not in page
    assert "connect Sentry" in page
    assert not Incident.objects.exists()


def test_an_id_that_a_report_names_is_kept_undated_until_its_event_comes(maintainer_client, api):
    upload(report(issue("Named", **{"sentry-event-id": EVENT_ID})))
    page = maintainer_client.post("/errors", {"error": EVENT_ID}, follow=True).text
    assert "before the error" not in page and "A review names this error" in page
    assert "time not known" in maintainer_client.get("/errors").text
    answer = api.post(INCIDENTS, event(), "application/json").json()
    assert (answer["has_time"], answer["occurred_at"][:10]) == (True, "2026-01-26")


def test_a_mistyped_id_is_not_held_against_the_connection(sentry, viewer_client, api):
    sentry.connect()
    waiting = viewer_client.post("/errors", {"error": "b" * 32})["Location"]
    deliver_due()
    assert "answered 404" in viewer_client.get(waiting).text
    assert not Connection.objects.get().is_failing
    assert api.get("/api/v1/health").json()["checks"]["connections"]["ok"]


def test_a_colleagues_decision_on_a_match_is_not_overruled(stored, maintainer_client, admin_client):
    url = f"/errors/matches/{stored.leads.first().pk}"
    admin_client.post(url, {"state": "confirmed", "was": "proposed"})
    page = maintainer_client.post(url, {"state": "dismissed", "was": "proposed"}, follow=True)
    assert stored.leads.first().state == "confirmed"
    assert "your choice was not recorded" in page.text


def test_removing_sentry_keeps_errors_with_their_matches_and_links(git, sentry, admin_client, api):
    flagged_then_moved(git)
    connection = sentry.connect()
    pk = api.post(f"{INCIDENTS}?ref=77").json()["id"]
    admin_client.post(f"/errors/matches/{Lead.objects.first().pk}", {"state": "confirmed"})
    deliver_due()
    admin_client.post(f"/connections/{connection.pk}/remove")
    page = admin_client.get(f"/errors/{pk}").text
    assert "/organizations/acme/issues/77/" in page and "confirmed" in page
    assert "Link in Sentry" in page


@pytest.mark.parametrize(("kind", "count"), [("", 0), ("tool", 0), ("human", 1), ("all", 1)])
def test_the_overview_counts_errors_that_the_chosen_kind_flagged(
    stored, viewer_client, kind, count
):
    Finding.objects.update(reviewer_kind="human")
    overview = viewer_client.get("/", {"kind": kind}).text
    links = re.findall(r'href="([^"]+)">1 production error had been flagged', overview)
    assert len(links) == count
    for link in links:
        assert list(viewer_client.get(html.unescape(link)).context["page"]) == [stored]
    assert "Nothing matches" in viewer_client.get("/errors?flagged=1&kind=tool").text


def test_a_date_in_the_future_is_not_taken_as_the_errors_time(git, api, viewer_client):
    misdated = event(commit=flagged_then_moved(git), dateCreated="2099-01-01T00:00:00Z")
    for _again in range(2):
        answer = api.post(INCIDENTS, misdated, "application/json")
    page = viewer_client.get(Incident.objects.get().get_absolute_url()).text
    assert answer.json()["has_time"] is False
    assert "A review flagged this code" in page and "2099-01" not in page
    assert not AuditEntry.objects.filter(action="error.replace").exists()
