import threading
from datetime import timedelta

import pytest
from django.db import connection

from ocr_web.digests import sending, subscriptions, tasks
from ocr_web.digests.models import Mailing
from ocr_web.operations.backup import back_up
from ocr_web.operations.restore import restore
from reviews.services import locks
from tests.digests.scenes import DAY, WEEK, decide, merged, send_due, subscribe
from tests.factories import WHEN, make_finding
from tests.servers import eventually

pytestmark = pytest.mark.django_db
SECOND = timedelta(seconds=1)


@pytest.fixture(autouse=True)
def subscription(db, clock, mailbox):
    merged()
    return subscribe()


def test_a_period_is_sent_once_and_a_quiet_one_not_at_all(clock, mailbox, subscription):
    assert (send_due(), send_due()) == (["sent"], [])
    clock.now += WEEK - timedelta(hours=1) - SECOND
    assert send_due() == []
    clock.now += SECOND
    assert (send_due(), send_due(), len(mailbox.messages)) == (["skipped"], [], 1)
    assert subscriptions.standing_of(subscription).setback.cause == "There was nothing to report."


def test_a_server_that_is_down_or_busy_is_tried_again_after_longer_pauses(clock, mailbox):
    mailbox.stop()
    assert send_due() == ["pending"]
    assert "cannot be reached" in Mailing.objects.get().cause
    mailbox.start()
    mailbox.refusals = ["451 Try later"]
    for pause, state in (30, "pending"), (60, "sent"):
        clock.now += (pause - 1) * SECOND
        assert send_due() == []
        clock.now += SECOND
        assert send_due() == [state]
    assert len(mailbox.messages) == 1


def test_a_refusal_stands_until_the_subscription_is_mended(clock, mailbox, subscription):
    mailbox.refusals = ["550 No such user"]
    assert send_due() == ["failed"]
    assert Mailing.objects.get().cause == "The mail server answered 550: No such user"
    clock.now += DAY
    assert send_due() == []
    subscription.address = "right@example.com"
    subscriptions.save(subscription, [], "tests")
    assert (send_due(), mailbox.messages[0]["To"]) == (["sent"], "right@example.com")
    subscriptions.save(subscription, [], "tests")
    assert send_due() == []


@pytest.mark.parametrize("refusal", ["451 Try later", "552 Full"])
def test_one_digest_catches_up_on_all_that_was_not_sent(clock, mailbox, refusal):
    mailbox.refusals = [refusal]
    send_due()
    clock.now += 5 * WEEK
    assert (send_due(), send_due()) == (["sent"], [])
    assert mailbox.messages[0]["Subject"].endswith("2026-03-02 to 2026-04-12")
    assert "The token is logged" in mailbox.text()


def test_a_merge_that_is_learnt_of_late_is_in_the_next_digest_only(clock, mailbox):
    send_due()
    merged("Synced late")
    merged("From before the subscription", merged_at=WHEN - WEEK)
    clock.now += WEEK
    send_due()
    assert mailbox.text().startswith("1 serious finding was")
    assert all(words in mailbox.text() for words in ("Synced late", "from 2026-03-04"))
    clock.now += WEEK
    assert send_due() == ["skipped"]


def test_a_server_that_never_answers_gets_two_copies_with_one_id(clock, mailbox, settings):
    settings.EMAIL_TIMEOUT, mailbox.hangs = 0.5, True
    states = []
    for _ in range(3):
        states += send_due()
        clock.now += DAY
    first, second = (message["Message-ID"] for message in mailbox.messages)
    assert (states, first) == (["pending", "failed"], second)


def test_dying_before_the_record_costs_one_more_copy_and_no_third(clock, mailbox, monkeypatch):
    def die(*_, **__):
        raise SystemExit

    monkeypatch.setattr(sending, "_close", die)
    for _ in range(2):
        with pytest.raises(SystemExit):
            send_due()
        clock.now += DAY
    assert (send_due(), len(mailbox.messages)) == (["failed"], 2)


def test_an_extra_digest_does_not_use_up_the_regular_one(mailbox, subscription):
    assert subscriptions.send_extra(subscription, "a") == subscriptions.send_extra(
        subscription, "a"
    )
    assert send_due() == ["sent", "sent"]
    assert all("The token is logged" in mailbox.text(index) for index in range(2))
    assert mailbox.messages[0]["Message-ID"] != mailbox.messages[1]["Message-ID"]


@pytest.mark.django_db(transaction=True)
def test_a_hanging_mail_server_holds_up_no_chat_and_no_second_worker_sends(clock, mailbox, chat):
    subscribe(channel=chat.channel)
    before, mailbox.hangs = set(threading.enumerate()), True
    try:
        tasks.tick()
        eventually(lambda: mailbox.messages and chat.requests, pause=0.02)
        clock.now += DAY
        assert list(sending.work_off(None)) == []
    finally:
        mailbox.hangs = False
        for thread in set(threading.enumerate()) - before:
            if not thread.daemon:
                thread.join()
    assert list(Mailing.objects.values_list("state", flat=True)) == ["sent", "sent"]
    assert (len(mailbox.messages), len(chat.requests)) == (1, 1)


@pytest.mark.django_db(transaction=True)
def test_a_restored_backup_sends_nothing_again(clock, mailbox, tmp_path):
    mailbox.refusals = ["451 Try later"]
    send_due()
    back_up(tmp_path / "backup.zip")
    clock.now += DAY
    assert send_due() == ["sent"]
    restore(tmp_path / "backup.zip", replace=True)
    assert send_due() == []
    make_finding(at=clock.now)
    clock.now += WEEK
    assert send_due() == ["sent"]
    assert "The token is logged" not in mailbox.text()


def test_a_finding_that_was_reported_is_not_reported_again_for_its_verdict(clock, mailbox):
    finding = merged("Nobody answered at first")
    send_due()
    decide(finding, "wont_fix", clock.now)
    clock.now += WEEK
    assert send_due() == ["sent"]
    assert "Nobody answered at first" not in mailbox.text()


def test_a_question_for_a_model_does_not_hold_up_the_mail(mailbox):
    is_held, is_done = threading.Event(), threading.Event()

    def ask():
        with locks.exclusively(locks.QUESTIONS):
            is_held.set()
            is_done.wait()
        connection.close()

    asking = threading.Thread(target=ask)
    asking.start()
    try:
        assert is_held.wait(30)
        assert [mailing.state for mailing in sending.work_off(None)] == ["sent"]
    finally:
        is_done.set()
        asking.join()
