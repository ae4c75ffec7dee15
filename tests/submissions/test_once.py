"""A form that is sent twice acts once, whichever page it is on."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone
from django.utils.translation import gettext_lazy

from ocr_web.accounts import people
from ocr_web.accounts.models import Link, Token, User
from reviews.models import AuditEntry, Finding
from tests.factories import make_repo
from tests.operations.scenes import tables
from tests.reports import issue, report

pytestmark = pytest.mark.django_db


def drawn(client, path="/people"):
    """The hidden field that a page gives each of its forms."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(path).text)[1]
    return {"csrfmiddlewaretoken": token}


@pytest.mark.parametrize(
    ("path", "fields", "shown", "model"),
    [
        ("/people", {"role": "viewer"}, r"/join/\w+", Link),
        ("/people/{me}/reset", {}, r"/join/\w+", Link),
        ("/tokens", {"name": "ci", "access": "viewer"}, r"ocrw_\w+", Token),
    ],
)
def test_a_reload_shows_the_same_secret_and_makes_no_other(
    admin_client, path, fields, shown, model
):
    path, form = path.format(me=admin_client.user.pk), drawn(admin_client) | fields
    [first] = set(re.findall(shown, admin_client.post(path, form).text))
    made = list(model.objects.values())
    admin_client.post("/sample/remove", drawn(admin_client))
    assert set(re.findall(shown, admin_client.post(path, form).text)) == {first}
    assert list(model.objects.values()) == made
    assert first.removeprefix("/join/") not in str(tables())


def test_the_same_form_on_a_newly_drawn_page_acts_again(admin_client):
    for _ in range(2):
        admin_client.post("/people", drawn(admin_client) | {"role": "viewer"})
    assert Link.objects.count() == 2


@pytest.mark.parametrize("first_answer_arrives", [True, False])
def test_a_double_click_shows_the_first_message_once(admin_client, first_answer_arrives):
    bo = User.objects.create(username="bo")
    form, path = drawn(admin_client), f"/people/{bo.pk}/deactivate"
    admin_client.post(path, form)
    if not first_answer_arrives:
        del admin_client.cookies["messages"]
    page = admin_client.post(path, form, follow=True).text
    assert page.count("bo is deactivated.") == page.count("data-undo") == 1
    assert "already" not in page


def test_a_message_that_is_translated_late_is_kept_too(admin_client, monkeypatch):
    monkeypatch.setattr("ocr_web.accounts.views.tokens._", gettext_lazy)
    answer = admin_client.post("/tokens/1/revoke", drawn(admin_client), follow=True)
    assert "already revoked" in answer.text


def test_a_poll_in_another_tab_does_not_use_up_a_message(admin_client):
    admin_client.post("/tokens/1/revoke")
    poll = {"HX-Request": "true", "HX-Trigger": "live", "HX-Target": "live"}
    admin_client.get("/sources", headers=poll)
    assert "already revoked" in admin_client.get("/tokens").text


def test_the_same_button_works_again_after_an_undo_or_a_while(admin_client, monkeypatch):
    bo, form = User.objects.create(username="bo"), drawn(admin_client)
    for action in "deactivate", "activate", "deactivate":
        admin_client.post(f"/people/{bo.pk}/{action}", form)
    assert not User.objects.get(username="bo").is_active
    User.objects.update(is_active=True)
    later = timezone.now() + timedelta(minutes=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    admin_client.post(f"/people/{bo.pk}/deactivate", form)
    assert not User.objects.get(username="bo").is_active


def test_another_file_of_the_same_name_is_no_repeat(admin_client):
    make_repo("shop")
    form = drawn(admin_client)
    for message in "A leak", "A race":
        data = report(issue(message))
        file = SimpleUploadedFile("report.json", data if isinstance(data, bytes) else data.encode())
        admin_client.post("/sources/shop/-/upload", form | {"files": file})
    assert Finding.objects.count() == 2


def test_a_form_that_failed_can_be_sent_again(admin_client, monkeypatch):
    def busy(*args):
        raise OperationalError("database is locked")

    form = drawn(admin_client) | {"role": "viewer"}
    with monkeypatch.context() as patch:
        patch.setattr(people, "invite_link", busy)
        assert admin_client.post("/people", form).status_code == 503
    assert "/join/" in admin_client.post("/people", form).text


@pytest.mark.django_db(transaction=True)
def test_a_repeat_waits_for_a_request_that_is_still_running(admin_client, monkeypatch):
    form, invite = drawn(admin_client) | {"role": "viewer"}, people.invite_link
    other_is_here = threading.Event()

    def slow(*args):
        assert other_is_here.wait(60)
        return invite(*args)

    def send(_):
        client = Client()
        client.cookies.update(admin_client.cookies)
        try:
            return re.search(r"/join/\w+", client.post("/people", form).text)[0]
        finally:
            connection.close()

    def waiting(seconds):
        other_is_here.set()
        threading.Event().wait(seconds)

    monkeypatch.setattr(people, "invite_link", slow)
    monkeypatch.setattr("ocr_web.submissions.once.time.sleep", waiting)
    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(send, range(2)))) == 1
    assert AuditEntry.objects.filter(action="person.invite").count() == 1
