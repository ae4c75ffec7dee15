import json

import pytest
from django.test import Client

from ocr_web.digests.models import Subscription
from reviews.models import AuditEntry
from tests.digests.scenes import DAY, merged, send_due, subscribe
from tests.factories import make_repo

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock", "mailbox")]
FORM = {"address": "bo@example.com", "frequency": "weekly", "language": "en"}


def test_a_viewer_subscribes_previews_asks_for_one_and_leaves(viewer_client, mailbox, clock):
    merged()
    assert "due on 2026-03-16" in viewer_client.post("/digests", FORM, follow=True).text
    assert "gets this digest already" in viewer_client.post("/digests", FORM).text
    page = f"/digests/{Subscription.objects.get().pk}"
    assert "The token is logged" in viewer_client.get(f"{page}/preview").text
    assert send_due() == []
    mailbox.refusals = ["550 No such user"]
    for state, said in ("failed", "550: No such user"), ("sent", "Last sent"):
        clock.now += DAY / 1000
        assert "waiting" in viewer_client.post(f"{page}/send", follow=True).text
        assert send_due() == [state]
        assert said in viewer_client.get("/digests").text
    viewer_client.post(f"{page}/remove")
    assert "No digests yet" in viewer_client.get("/digests").text
    actions = list(AuditEntry.objects.order_by("id").values_list("action", flat=True))
    assert actions == ["digest.add", "digest.send", "digest.send", "digest.remove"]


def test_a_viewer_cannot_choose_a_channel_or_a_hidden_repository(viewer_client, chat):
    shop, vault = make_repo(), make_repo("vault", is_restricted=True)
    assert not any(word in viewer_client.get("/digests").text for word in ("vault", "payments"))
    viewer_client.post(
        "/digests", FORM | {"channel": chat.channel.pk, "repos": [shop.pk, vault.pk]}
    )
    made = Subscription.objects.get()
    assert (made.channel, made.limit) == (None, {shop.pk})


def test_an_edit_from_a_stale_page_keeps_the_other_change(viewer_client):
    made = subscribe("bo@example.com", owner=viewer_client.user)
    loaded = {"loaded": json.dumps({name: [value] for name, value in FORM.items()})}
    viewer_client.post(f"/digests/{made.pk}", FORM | loaded | {"frequency": "daily"})
    viewer_client.post(f"/digests/{made.pk}", FORM | loaded | {"language": "zh-hans"})
    made.refresh_from_db()
    assert (made.frequency, made.language) == ("daily", "zh-hans")


def test_others_digests_are_hidden_and_an_admin_can_only_remove_them(
    viewer_client, maintainer_client, admin_client
):
    page = f"/digests/{subscribe(owner=viewer_client.user).pk}"
    for client in maintainer_client, admin_client:
        answers = (
            client.get(f"{page}/preview"),
            client.post(f"{page}/send"),
            client.post(page, FORM),
        )
        assert {answer.status_code for answer in answers} == {404}
    assert "lead@example.com" not in maintainer_client.post(f"{page}/remove", follow=True).text
    assert "lead@example.com" in admin_client.get("/digests").text
    admin_client.post(f"{page}/remove")
    assert not Subscription.objects.exists()


def test_the_mails_link_unsubscribes_with_no_login_and_only_by_post(mailbox, clock):
    merged()
    subscribe(repos=[make_repo()])
    send_due()
    link = mailbox.messages[0]["List-Unsubscribe"].strip("<> ")
    assert link in mailbox.text()
    stranger = Client(enforce_csrf_checks=True)
    assert "lead@example.com" in stranger.get(link).text
    stranger.post(link[:-1])
    assert Subscription.objects.exists()
    for _ in range(2):
        assert "no longer sent" in stranger.post(link, {"List-Unsubscribe": "One-Click"}).text
    assert not Subscription.objects.exists()


def test_asking_again_and_again_is_refused(viewer_client, mailbox, clock):
    page = f"/digests/{subscribe(owner=viewer_client.user, since=None).pk}/send"
    for _ in range(10):
        viewer_client.post(page)
        send_due()
        clock.now += DAY / 1000
    assert "10 times an hour" in viewer_client.post(page, follow=True).text
    assert (send_due(), len(mailbox.messages)) == ([], 10)


def test_with_no_way_to_send_the_page_names_the_next_step(admin_client, settings):
    settings.EMAIL_HOST = ""
    text = admin_client.get("/digests").text
    assert ("OCR_WEB_EMAIL_URL" in text, ">Subscribe<" in text) == (True, False)
    admin_client.post("/digests", FORM)
    assert not Subscription.objects.exists()
