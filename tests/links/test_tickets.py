"""A finding gets one ticket and keeps it, whatever happens to Jira or to its connection."""

import pytest
from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.models import Connection, Delivery
from reviews.services import connections
from reviews.services.links import tickets
from reviews.services.links.deliver import deliver_due
from reviews.services.sync import process_imports
from tests.factories import make_commit, make_finding
from tests.links.fakes import API, FakeAtlassianGateway, deliver_later, move_clock
from tests.loopback import Reply

pytestmark = pytest.mark.django_db


def file_ticket(finding, project=""):
    tickets.request_ticket(finding, project, "cy")
    deliver_due()


def lose_the_answer(jira):
    def create_and_time_out(request):
        jira.create(request)
        return Reply(b"<html>Gateway Timeout</html>", 504)

    jira.routes[f"POST {API}/issue"], jira.is_search_behind = create_and_time_out, True


def test_tickets_and_links_outlast_the_connection(jira, admin_client, api):
    connection = jira.connect()
    finding = make_finding(commit=make_commit("SHOP-1 Add the cart").sha)
    process_imports(finding.repo)
    file_ticket(finding)
    admin_client.post(f"/connections/{connection.pk}/remove")
    process_imports(finding.repo)
    assert not Connection.objects.exists()
    for key in "SHOP-1", "SHOP-99":
        assert f"/tickets/{key}" in admin_client.get(finding.get_absolute_url()).text
        assert f"/tickets/{key}" in admin_client.get("/tickets").text
        page = admin_client.get(f"/tickets/{key}").text
        assert f"{jira.url}/browse/{key}" in page and finding.message in page
    assert api.post(f"/api/v1/findings/{finding.id}/ticket").json()["key"] == "SHOP-99"


def test_a_finding_is_not_filed_again_after_connecting_again(jira, admin_client):
    connection = jira.connect()
    file_ticket(finding := make_finding())
    connections.remove(connection, "cy")
    jira.connect()
    jira.is_search_behind = True
    assert "Create a Jira ticket" not in admin_client.get(finding.get_absolute_url()).text
    page = admin_client.post(f"/findings/{finding.id}/ticket", follow=True)
    deliver_later()
    assert len(jira.created) == 1
    assert "has the ticket SHOP-99 already" in page.text


def test_a_ticket_is_not_moved_again_after_connecting_again(jira, git):
    for _ in range(2):
        connection = jira.connect(approved_status="Ready for QA")
        git.now, jira.status = timezone.now(), "In Progress"
        git.commit("SHOP-2 Work\n\nReview-Status: approved")
        git.sync()
        deliver_due()
        connections.remove(connection, "cy")
    assert len(jira.sent("POST.*transitions")) == 1


def test_a_created_ticket_keeps_its_page_when_its_project_is_unlisted(jira, admin_client):
    jira.connect()
    file_ticket(finding := make_finding())
    jira.connect(projects="OPS")
    process_imports(finding.repo)
    assert admin_client.get("/tickets/SHOP-99").status_code == 200


def test_a_created_ticket_is_listed_at_once_and_after_a_sync(jira, admin_client):
    jira.connect()
    file_ticket(finding := make_finding())
    assert "SHOP-99 Checkout" in admin_client.get("/tickets?repo=shop").text
    process_imports(finding.repo)
    assert "SHOP-99 Checkout" in admin_client.get("/tickets").text


def test_a_lost_answer_and_a_lagging_search_make_one_ticket(jira, monkeypatch, admin_client):
    jira.connect()
    lose_the_answer(jira)
    file_ticket(finding := make_finding())
    for _ in range(3):
        move_clock(monkeypatch, seconds=31)
        admin_client.post("/connections/retry")
        deliver_due()
    assert len(jira.created) == 1
    jira.is_search_behind = False
    deliver_later()
    assert (tickets.request_ticket(finding, "", "cy").result, len(jira.created)) == ("SHOP-99", 1)


def test_a_ticket_in_doubt_is_not_doubled_by_a_new_connection(jira):
    connection = jira.connect()
    lose_the_answer(jira)
    file_ticket(finding := make_finding())
    connections.remove(connection, "cy")
    jira.connect(projects="SHOP OPS")
    with pytest.raises(UserError, match="may have created the ticket in SHOP"):
        file_ticket(finding, "OPS")
    file_ticket(finding)
    assert len(jira.created) == 1


def test_a_ticket_that_never_shows_is_asked_for_again(jira, monkeypatch):
    jira.connect()
    jira.fail("POST.*/issue$", 504, times=1)
    file_ticket(make_finding())
    deliver_later()
    assert jira.created == []
    move_clock(monkeypatch, minutes=6)
    deliver_due()
    assert len(jira.created) == 1


def test_an_error_goes_away_once_jira_succeeds(jira, admin_client):
    jira.connect()
    jira.fail("POST.*/issue$", 503, times=1)
    file_ticket(finding := make_finding())
    pages = finding.get_absolute_url(), "/connections"
    assert all("answered 503" in admin_client.get(url).text for url in pages)
    deliver_later()
    assert len(jira.created) == 1
    assert not any("answered 503" in admin_client.get(url).text for url in pages)


def test_another_project_can_be_chosen_after_a_refusal(jira, maintainer_client):
    jira.connect(projects="OPS SHOP")
    file_ticket(finding := make_finding(), "OPS")
    page = maintainer_client.get(finding.get_absolute_url()).text
    assert "No ticket was created in OPS. Jira answered 400" in page
    assert "<option>SHOP</option>" in page
    url = f"/findings/{finding.id}/ticket"
    page = maintainer_client.post(url, {"project": "SHOP"}, follow=True).text
    assert "answered 400" not in page and "Creating a ticket" in page
    deliver_due()
    assert Delivery.objects.get(kind="ticket_create").result == "SHOP-99"


def test_a_scoped_token_calls_the_gateway_and_links_to_the_site(admin_client):
    with FakeAtlassianGateway() as gateway:
        gateway.connect(email="bot@example.com")
        file_ticket(make_finding())
    assert len(gateway.created) == len(gateway.links) == 1
    page = admin_client.get("/tickets/SHOP-99").text
    assert "https://acme.jira.example/browse/SHOP-99" in page
    assert len(gateway.sent("serverInfo")) == 1


def test_a_site_that_jira_does_not_give_is_asked_of_the_admin(admin_client):
    with FakeAtlassianGateway() as gateway:
        gateway.routes[f"GET {gateway.root}/rest/api/3/serverInfo"] = {"baseUrl": "javascript:x"}
        assert "Enter it" in connections.check(gateway.connect(email="bot@example.com"))
        assert "Open in Jira" not in admin_client.get("/tickets/SHOP-1").text
        gateway.connect(site_url="https://typed.jira.example/")
    assert "https://typed.jira.example/browse/SHOP-1" in admin_client.get("/tickets/SHOP-1").text


def test_a_cloud_token_that_the_site_refuses_gets_the_gateways_address(jira):
    with pytest.raises(UserError, match="/ex/jira/CLOUD_ID"):
        connections.check(jira.connect("scoped", email="bot@example.com"))
