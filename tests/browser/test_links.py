from urllib.parse import urlsplit

from playwright.sync_api import expect

from reviews.models import Connection, Incident
from reviews.services.worker import work_until_idle
from tests.factories import make_finding
from tests.links.fakes import deliver_later, event, flagged_then_moved


def test_from_a_sentry_link_to_the_ignored_warning_and_back(page, git, sentry):
    sentry.event = event(commit=flagged_then_moved(git))
    sentry.connect()
    page.goto("/errors")
    page.get_by_label("A Sentry link").fill("https://acme.sentry.example/issues/77/")
    page.get_by_role("button", name="Were we warned?").click()
    expect(page.get_by_text("Asking Sentry…")).to_be_visible()
    work_until_idle()
    expect(page.locator(".notice")).to_contain_text("flagged 3 weeks before the error")
    expect(page.locator(".notice")).to_contain_text("verdict: ignored")
    page.get_by_role("button", name="Confirm").first.click()
    expect(page.get_by_text("confirmed")).to_be_visible()
    work_until_idle()
    assert sentry.sent("external-issues")[0].json["issueId"] == 77
    page.goto("/")
    expect(page.get_by_text("1 production error had been flagged")).to_be_visible()


def test_from_jira_to_the_reviews_and_to_a_new_ticket(page, git, jira):
    flagged_then_moved(git)
    page.goto("/connections/new/jira")
    page.get_by_label("URL", exact=True).fill(jira.url)
    page.get_by_label("Token").fill("hush")
    page.get_by_label("Project keys").fill("shop")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Test connection").click()
    expect(page.get_by_text("Signed in as Bot")).to_be_visible()
    work_until_idle()
    [link] = jira.links.values()
    page.goto(urlsplit(link["url"]).path)
    expect(page.locator("h1")).to_have_text("SHOP-1 Checkout")
    page.get_by_role("link", name="divides by zero").click()
    page.get_by_role("button", name="Create a Jira ticket").click()
    expect(page.get_by_text("Creating a ticket…")).to_be_visible()
    work_until_idle()
    expect(page.get_by_role("link", name="SHOP-99")).to_be_visible()


def test_a_token_is_dropped_only_after_a_warning_and_a_colleagues_edit_stays(page, jira):
    page.goto(f"/connections/{jira.connect().pk}")
    jira.connect(issue_type="Bug")
    page.get_by_label("URL", exact=True).clear()
    page.get_by_label("URL", exact=True).press_sequentially("https://new.example", delay=30)
    page.get_by_role("button", name="Save").dblclick()
    expect(page.get_by_role("alert")).to_contain_text("saving drops the stored token")
    assert Connection.objects.get().sealed_secret
    page.get_by_role("button", name="Save anyway").click()
    expect(page.get_by_text("the stored token was dropped")).to_be_visible()
    saved = Connection.objects.get()
    assert (saved.sealed_secret, saved.options["issue_type"]) == ("", "Bug")


def test_a_ticket_appears_in_place_after_a_refusal_and_an_outage(page, jira):
    jira.connect(projects="OPS SHOP")
    page.goto(make_finding().get_absolute_url())
    page.get_by_role("button", name="Create a Jira ticket").dblclick()
    expect(page.get_by_text("Creating a ticket…")).to_be_visible()
    deliver_later()
    expect(page.get_by_text("Jira answered 400")).to_be_visible()
    jira.fail("POST.*/issue$", 503, times=1)
    page.get_by_label("Project").select_option("SHOP")
    page.get_by_role("button", name="Create a Jira ticket").click()
    expect(page.get_by_text("Creating a ticket…")).to_be_visible()
    deliver_later()
    expect(page.get_by_text("Jira answered 503")).to_be_visible()
    deliver_later()
    expect(page.get_by_role("link", name="SHOP-99")).to_be_visible(timeout=30_000)
    expect(page.get_by_text("Jira answered")).to_be_hidden()


def test_a_viewer_follows_a_link_to_the_answer_and_stores_nothing(
    open_page, viewer_client, git, sentry
):
    flagged_then_moved(git)
    sentry.connect()
    page = open_page(viewer_client)
    page.goto("/errors")
    page.get_by_label("A Sentry link").press_sequentially("SHOP-4F", delay=30)
    page.get_by_role("button", name="Were we warned?").click()
    expect(page.get_by_text("Asking Sentry…")).to_be_visible()
    work_until_idle()
    expect(page.get_by_text("This answer was not stored")).to_be_visible()
    page.reload()
    expect(page.get_by_role("link", name="divides by zero")).to_be_visible()
    assert not Incident.objects.exists()
