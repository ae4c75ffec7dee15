import json
from datetime import timedelta

import pytest
from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.gateways import http
from reviews.gateways.trackers.jira import Jira
from reviews.models import Connection, Delivery, Mention
from reviews.services import connections
from reviews.services.links import tickets
from reviews.services.links.deliver import deliver_due
from tests.factories import make_finding
from tests.links.fakes import deliver_later
from tests.loopback import Loopback
from tests.reports import issue, report, upload
from tests.threads import comment, reply, thread

pytestmark = pytest.mark.django_db
APPROVED = "\n\nReview-Status: approved"


def die_after(monkeypatch, method):
    real = getattr(Jira, method)

    def dying(*arguments):
        real(*arguments)
        monkeypatch.setattr(Jira, method, real)
        raise SystemExit

    monkeypatch.setattr(Jira, method, dying)
    with pytest.raises(SystemExit):
        deliver_due()


def test_keys_are_found_everywhere_and_only_for_configured_projects(jira, git, api):
    sha = git.commit("SHOP-1 Use UTF-8 against CWE-89, as OPS-2 and WORKSHOP-5 ask" + APPROVED)
    git.git("branch", "feature/shop-2-tax")
    jira.connect(secret="")
    upload(report(issue("Leak"), commit=sha))
    thread(comment(1), reply(2, "Tracked in SHOP-3."))
    git.sync().requests.create(number=7, title="[SHOP-4] Cart")
    git.sync()
    deliver_due()
    found = dict(Mention.objects.values_list("key", "place"))
    assert found == {
        "SHOP-1": "commit",
        "SHOP-2": "branch",
        "SHOP-3": "finding",
        "SHOP-4": "request",
    }
    ticket = api.get("/api/v1/tickets/shop-1").json()
    assert (ticket["review_status"], ticket["findings"][0]["message"]) == ("approved", "Leak")
    assert api.get("/api/v1/tickets/SHOP-4").json()["findings"][0]["source_id"] == "1"
    assert api.get("/api/v1/tickets/UTF-8").status_code == 404
    assert jira.requests == []


@pytest.mark.parametrize("email", ["", "bot@example.com"])
def test_one_link_follows_the_review_status(jira, git, email):
    assert "Bot" in connections.check(jira.connect(email=email))
    for message in "SHOP-1 Start\n\nReview-Status: pending", "SHOP-1 End" + APPROVED, "SHOP-1 Tidy":
        git.commit(message)
        git.sync()
        deliver_due()
    [link] = jira.links.values()
    assert link["url"].endswith("/tickets/SHOP-1")
    assert "approved" in link["title"]
    assert len(jira.sent("remotelink")) == 2
    assert not jira.sent("transitions")


@pytest.mark.parametrize("email", ["", "bot@example.com"])
def test_a_crash_after_creating_makes_no_second_ticket(jira, monkeypatch, email):
    jira.connect(email=email)
    finding = make_finding("Leak {noformat} [~admin]")
    tickets.request_ticket(finding, "", "cy")
    die_after(monkeypatch, "create")
    deliver_later()
    assert tickets.request_ticket(finding, "shop", "cy").result == "SHOP-99"
    deliver_later()
    assert (len(jira.created), len(jira.links)) == (1, 1)
    # Jira Cloud takes a document, in which text is never markup. Data Center takes wiki markup.
    description = jira.created[0]["description"]
    if email:
        assert "Leak {noformat} [~admin]" in json.dumps(description["content"])
    else:
        assert description.count("{noformat}") == 2


def test_a_ticket_moves_once_and_never_for_history(jira, git, monkeypatch):
    git.commit("SHOP-1 Old" + APPROVED)
    jira.connect(approved_status="ready for qa")
    git.now = timezone.now()
    git.commit("SHOP-2 New\n\nUnlike SHOP-3." + APPROVED)
    git.sync()
    die_after(monkeypatch, "move")
    jira.status = "Done"
    deliver_later()
    jira.status = "In Progress"
    git.commit("SHOP-2 Again" + APPROVED)
    git.sync()
    deliver_later()
    assert [r.path for r in jira.sent("POST.*transitions")] == [
        "/rest/api/2/issue/SHOP-2/transitions"
    ]


def test_a_dry_run_only_lists_the_move(jira, git, admin_client):
    jira.connect(approved_status="Ready for QA", dry_run=True)
    git.now = timezone.now()
    git.commit("SHOP-2 New" + APPROVED)
    git.sync()
    admin_client.post("/connections/retry")
    deliver_later()
    assert not jira.sent("transitions")
    assert "SHOP-2 → Ready for QA" in admin_client.get("/connections").text


@pytest.mark.parametrize(
    ("status", "state", "pause"),
    [
        (401, "failed", 0),
        (404, "failed", 0),
        (429, "pending", 590),
        (503, "pending", 25),
        (0, "pending", 25),
    ],
)
def test_a_fault_waits_or_fails_and_then_recovers(
    jira, git, monkeypatch, admin_client, status, state, pause
):
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 30 if status else 0.3)
    jira.connect()
    jira.fail("remotelink", status, **({"Retry_After": 600} if status == 429 else {}))
    git.commit("SHOP-1 Start")
    git.sync()
    assert jira.requests == []
    deliver_due()
    delivery = Delivery.objects.get()
    assert (delivery.state, Connection.objects.get().last_error) == (state, delivery.error)
    assert delivery.due_at > timezone.now() + timedelta(seconds=pause)
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 30)
    jira.faults.clear()
    admin_client.post("/connections/retry")
    deliver_later()
    assert len(jira.links) == 1


def test_admins_hear_of_a_failed_sync_once_a_day(git):
    with Loopback() as chat:
        chat.routes["POST /hooks/hush"] = b"ok"
        connections.save(Connection(kind="alerts"), "cy", url=f"{chat.url}/hooks/hush")
        git.commit("Start")
        git.sync().__class__.objects.update(default_branch="<!channel>")
        for _ in range(2):
            with pytest.raises(UserError):
                git.sync()
            deliver_due()
        [sent] = chat.requests
    assert sent.json["event"] == "sync_failed"
    assert "&lt;!channel&gt;" in sent.json["text"]
    assert "hush" not in str(Connection.objects.values().get())
