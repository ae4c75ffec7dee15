"""Forms that cannot be acted on as they arrive, and addresses that name no repository."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from ocr_web.accounts.models import Link, Token, User
from tests.factories import make_repo
from tests.operations.scenes import tables
from tests.submissions.test_once import drawn

pytestmark = pytest.mark.django_db

LOGIN = {"username": "bo", "password": "correct horse battery"}
TOKEN = {"name": "typed by bo", "access": "viewer"}
FROM_TOKENS = {"Origin": "http://testserver", "Referer": "http://testserver/tokens"}


def log_in(client, address="/login"):
    return client.post(address, drawn(client, "/login") | LOGIN, follow=True)


@pytest.fixture
def bo():
    user = User(username="bo", role="admin")
    user.set_password(LOGIN["password"])
    user.save()
    client = Client(enforce_csrf_checks=True)
    log_in(client)
    return client


def press(client, page, name):
    number = re.search(rf'name="{name}_held_form" value="(\d+)"', page)[1]
    form = drawn(client) | {f"{name}_held_form": number}
    return client.post("/tokens", form, headers=FROM_TOKENS, follow=True).text


def sent_after_the_session_ended(client):
    form = drawn(client) | TOKEN
    client.session.flush()
    return client.post("/tokens", form, headers=FROM_TOKENS).url


def test_a_login_returns_to_the_page_and_not_to_the_address_that_the_form_posts_to(bo):
    form, referer = drawn(bo), {"Referer": "http://testserver/triage?period=30d"}
    bo.session.flush()
    answer = log_in(bo, bo.post("/findings/-/decide", form, headers=referer).url)
    assert (answer.status_code, answer.redirect_chain[-1][0]) == (200, "/triage?period=30d")


def test_what_was_typed_is_kept_through_a_login_and_sent_once(bo):
    page = log_in(bo, sent_after_the_session_ended(bo)).text
    assert not Token.objects.exists() and "typed" not in str(tables())
    assert "ocrw_" in press(bo, page, "send")
    assert "already sent or discarded" in press(bo, page, "send")
    assert Token.objects.get().name == "typed by bo"


def test_a_held_form_can_be_discarded_and_no_other_browser_gets_it(bo, admin_client):
    page = log_in(bo, sent_after_the_session_ended(bo)).text
    assert "Send it now" not in admin_client.get("/tokens").text
    press(admin_client, page, "send")
    assert "Send it now" not in press(bo, page, "discard")
    assert not Token.objects.exists()


def test_a_held_form_that_is_refused_stays_held(bo):
    invitation, referer = drawn(bo) | {"role": "viewer"}, {"Referer": "http://testserver/people"}
    bo.session.flush()
    page = log_in(bo, bo.post("/people", invitation, headers=referer).url).text
    number = re.search(r'name="send_held_form" value="(\d+)"', page)[1]
    form = drawn(bo) | {"send_held_form": number}
    User.objects.update(role="viewer")
    assert bo.post("/people", form).status_code == 403
    User.objects.update(role="admin")
    assert "/join/" in bo.post("/people", drawn(bo) | {"send_held_form": number}).text


def test_a_form_from_before_a_login_in_another_tab_is_kept(bo):
    form = drawn(bo) | TOKEN
    log_in(bo)
    press(bo, bo.post("/tokens", form, headers=FROM_TOKENS, follow=True).text, "send")
    assert Token.objects.get().name == "typed by bo"


def test_a_reload_after_a_login_does_not_offer_what_was_done(bo):
    form = drawn(bo) | TOKEN
    bo.post("/tokens", form, headers=FROM_TOKENS)
    log_in(bo)
    answer = bo.post("/tokens", form, headers=FROM_TOKENS, follow=True)
    assert answer.status_code == 200 and "Send it now" not in answer.text


@pytest.mark.parametrize("headers", [{"Origin": "https://other.example"}, {}])
def test_another_sites_form_is_refused_and_never_offered(bo, headers):
    form = {"csrfmiddlewaretoken": "x" * 64, "role": "admin"}
    answer = bo.post("/people", form, headers=headers | {"Referer": "http://testserver/people"})
    assert answer.status_code == 403
    assert "Send it now" not in bo.get("/people").text and not Link.objects.exists()


def test_a_password_is_not_held_and_the_page_says_so(bo):
    form = drawn(bo) | {"old_password": "a", "new_password1": "b"}
    bo.session.flush()
    answer = bo.post("/password", form, headers={"Referer": "http://testserver/password"})
    assert "the form was not sent" in bo.get(answer.url).text
    assert "Send it now" not in log_in(bo, answer.url).text


@pytest.mark.parametrize("referer", ["https://other.example//evil.example/", "/\\evil.example/"])
def test_the_way_back_stays_on_this_site(client, referer):
    answer = client.post("/tokens", headers={"Referer": referer})
    assert answer.url == "/login?next=/evil.example/"


@pytest.mark.parametrize(
    ("form", "limit"),
    [
        (lambda: {"x": ["1"] * 20_001}, "at most 20,000 fields"),
        (lambda: {"files": [SimpleUploadedFile("a", b"1") for _ in range(501)]}, "most 500 files"),
        (lambda: {"x": "1" * 11 * 2**20}, "at most 10 MiB"),
    ],
)
def test_a_form_past_a_limit_gets_a_page_that_names_it(bo, form, limit):
    answer = bo.post("/tokens", drawn(bo) | form())
    assert answer.status_code == 400
    assert limit in answer.text and "Nothing was saved" in answer.text


PAGES = "", "findings", "triage", "rates", "commits", "errors", "guide", "decisions", "patterns"
PAGES += "tuning", "policy", "versions", "publish", "experiments", "search", "audit"
ROUTES = "findings", "commits", "runs", "metrics", "search", "decisions", "policy/versions"


def test_an_unknown_repository_gets_one_answer_everywhere(admin_client, api, client):
    make_repo("shop")
    for page in PAGES:
        answer = admin_client.get(f"/{page}?repo=gone&q=leak")
        assert answer.status_code == 404, page
        assert "There is no repository named “gone”" in answer.text
        assert "?repo=gone" not in re.sub(r'name="next" value="[^"]*"', "", answer.text)
    for route in ROUTES:
        answer = api.get(f"/api/v1/{route}?repo=gone&q=leak")
        assert answer.status_code == 404, route
        assert answer.json()["detail"].startswith("There is no repository named 'gone'")
        assert client.get(f"/api/v1/{route}?repo=gone").status_code == 401


def test_the_login_page_says_that_the_form_was_kept(bo):
    assert "What you sent was kept" not in bo.get("/login?next=/tokens").text
    assert "What you sent was kept" in bo.get(sent_after_the_session_ended(bo)).text


@pytest.mark.parametrize(("choice", "status"), [("discard", 200), ("send", 302)])
def test_a_logout_from_an_outdated_tab_is_offered_once(bo, choice, status):
    outdated = drawn(bo)
    log_in(bo)
    page = bo.post("/logout", outdated, headers=FROM_TOKENS, follow=True).text
    number = re.search(r'name="send_held_form" value="(\d+)"', page)[1]
    bo.post("/logout", drawn(bo) | {f"{choice}_held_form": number}, headers=FROM_TOKENS)
    assert bo.get("/tokens").status_code == status
    assert "Send it now" not in log_in(bo, "/login?next=/tokens").text
