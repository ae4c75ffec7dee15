import pytest

from ocr_web.accounts.models import User
from ocr_web.digests import subscriptions
from ocr_web.teams.models import Team
from reviews.domain.errors import UserError
from reviews.models import Connection, Delivery
from reviews.services import connections, outbox, repositories
from tests.digests.scenes import DAY, decide, merged, send_due, subscribe
from tests.factories import WHEN, make_repo

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]


@pytest.fixture(autouse=True)
def team(db):
    vault = make_repo("vault", is_restricted=True, last_error="The vault is shut")
    merged("An open matter")
    decide(merged("A vault matter", vault, at=WHEN), "wont_fix")
    team = Team.objects.create(name="Keepers")
    team.repos.add(vault)
    return team


@pytest.fixture
def member(team):
    return team.memberships.create(user=User.objects.create(username="bo")).user


def test_a_retry_holds_only_what_the_reader_may_see_by_then(mailbox, clock, team, member):
    Connection.objects.create(kind="jira", name="tracker", last_error_at=WHEN)
    subscribe(owner=member)
    subscribe("root@example.com")
    mailbox.refusals = ["451 Later"]
    assert send_due() == ["pending", "sent"]
    assert all(word in mailbox.text() for word in ("A vault matter", "is shut", "tracker"))
    team.memberships.all().delete()
    clock.now += DAY
    assert send_due() == ["sent"]
    assert (
        "1 serious finding was merged with no known fix. AI reviewers raised 0 findings."
        in mailbox.text()
    )
    whole = mailbox.messages[-1]["Subject"] + mailbox.text() + mailbox.text(kind="html")
    assert not any(word in whole for word in ("vault", "tracker"))


@pytest.mark.parametrize(
    "lose",
    [
        lambda team: User.objects.update(is_active=False),
        lambda team: team.memberships.all().delete(),
        lambda team: team.delete(),
        lambda team: repositories.remove(team.repos.get()),
    ],
    ids=["deactivated", "left", "team deleted", "repository removed"],
)
def test_a_reader_with_nothing_left_gets_nothing(mailbox, team, member, lose):
    subscription = subscribe(owner=member, team=team)
    lose(team)
    assert (send_due(), mailbox.messages) == (["skipped"], [])
    assert subscription.mailings.get().cause


def test_a_channel_gets_a_restricted_repository_only_by_choice(chat, team):
    subscribe(channel=chat.channel)
    subscribe(channel=chat.channel, team=team)
    assert send_due() == ["sent", "sent"]
    everything, chosen = (request.json["text"] for request in chat.requests)
    assert ("An open matter" in everything, "vault" in everything) == (True, False)
    assert ("A vault matter" in chosen, "is shut" in chosen) == (True, False)


def test_only_an_admin_sends_to_a_channel_and_only_while_they_are_one(chat, member):
    with pytest.raises(UserError, match="Only an admin"):
        subscribe(channel=chat.channel, owner=member)
    subscribe(channel=chat.channel, owner=User.objects.create(username="al", role="admin"))
    User.objects.update(role="maintainer")
    assert (send_due(), chat.requests) == (["skipped"], [])


def test_a_removed_channel_is_named_as_the_cause(chat):
    subscription = subscribe(channel=chat.channel)
    connections.remove(chat.channel, "tests")
    subscription.refresh_from_db()
    assert subscriptions.standing_of(subscription).why_stopped == "Its chat channel was removed."


def test_a_channel_for_digests_gets_no_alerts(chat):
    connections.save(chat.channel, "tests", options={"digests_only": "true"})
    outbox.alert("sync_failed", "vault", "It is shut")
    assert not Delivery.objects.exists()
