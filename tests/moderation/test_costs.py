import json
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from benchmarks import rule_costs
from reviews.models import Connection, Delivery, Repository
from reviews.moderation import switching, undoing
from reviews.moderation.costs import costs, flags
from reviews.moderation.models import Act, Mode
from reviews.queries.policy.replay import rule_id
from reviews.services.sync import sync_repository
from tests.effects.test_effects import go_live
from tests.factories import make_finding, make_repo
from tests.moderation.rows import make_act
from tests.policy.test_publishing import text

pytestmark = pytest.mark.django_db

RULE = rule_id("mute: style")


@pytest.fixture(autouse=True)
def repo():
    go_live()
    make_repo().moderated_reviewers.create(key="ocr", mode=Mode.ON)
    return make_repo()


def held(*outcomes, state=Act.State.SAMPLE, days_ago=0, pull=None):
    """Each on a pull request of its own, and later than those before."""
    at = timezone.now() - timedelta(days=days_ago)
    for outcome in outcomes:
        finding = make_finding(at=at, outcome=outcome, pull_request=pull or Act.objects.count() + 1)
        make_act(finding, state)


def flagged():
    return [(flag.accepted, flag.latest) for flag in flags(Repository.objects.all())]


def test_the_sample_estimates_the_accepted_findings_among_the_folded(repo):
    held(*["open"] * 40, state=Act.State.FOLDED)
    held("open")
    assert costs(repo)[0].hidden is None
    held("accepted", "ignored", "false_positive")
    held("accepted", "ignored", state=Act.State.WOULD_FOLD)
    # A second thread of one finding is not a second finding.
    make_act(Act.objects.filter(state="folded").first().finding)
    [cost] = costs(repo)
    assert (cost.comments["folded"], cost.folded, cost.undecided) == (41, 40, 1)
    assert (cost.hidden, cost.accepted_in_dry_run) == ((10, 1, 28), 1)


def test_stray_acceptances_raise_no_flag_but_a_turn_for_the_worse_does():
    held(*["accepted", *["ignored"] * 19] * 3, "ignored", "accepted", "accepted")
    assert flagged() == []
    held("accepted")
    assert flagged() == [(3, 20)]
    held(*["ignored"] * 18)
    assert flagged() == []


def test_one_pull_request_cannot_raise_the_flag():
    held(*["accepted"] * 5, pull=7)
    assert flagged() == []


def test_findings_that_await_a_verdict_do_not_hide_a_flag():
    held(*["accepted"] * 3, days_ago=5)
    held(*["open"] * 20)
    assert flagged() == [(3, 3)]


def test_findings_that_never_got_a_verdict_count_as_not_accepted():
    held(*["accepted", *["open"] * 10] * 3, days_ago=15)
    assert flagged() == []


@pytest.mark.parametrize(
    "answer",
    [
        lambda repo: undoing.undo_rule(repo, RULE, "bo"),
        lambda repo: switching.switch(repo, "ocr", Mode.OFF, "bo"),
        lambda repo: go_live(text(max_nits=1), 1),
    ],
)
def test_a_flag_ends_when_the_rule_no_longer_folds(repo, answer):
    repo.moderated_reviewers.create(key="another", mode=Mode.ON)
    held(*["accepted"] * 3)
    assert flagged()
    answer(repo)
    assert not flagged()


def test_a_flag_reaches_people_who_never_open_the_page(repo, viewer_client):
    Connection.objects.create(name="chat", kind=Connection.Kind.ALERTS)
    make_repo("other")
    held(*["accepted"] * 3)
    for address in "/", "/tuning", "/moderation", "/moderation?repo=shop":
        assert f"/moderation?repo=shop#rule-{RULE}" in viewer_client.get(address).text
    assert RULE not in viewer_client.get("/?repo=other").text
    with pytest.MonkeyPatch.context() as patch:
        for later in [timezone.now(), timezone.now() + timedelta(days=2)]:
            patch.setattr(timezone, "now", lambda later=later: later)
            sync_repository(repo)
    [alert] = Delivery.objects.all()
    assert alert.payload["event"] == "rule_hides_accepted_findings"
    assert "accepted 3 of the latest 3" in alert.payload["text"]


def test_the_status_command_names_a_flagged_rule():
    def status(*flags):
        call_command("moderate", "status", "--repo=shop", *flags, stdout=(out := StringIO()))
        return out.getvalue()

    held(*["accepted"] * 2, "ignored")
    assert "Flagged" not in status()
    held("accepted")
    assert "Flagged: people accepted 3 of the latest 4 in its sample." in status()
    assert json.loads(status("--json"))["rules"][0]["flag"] == {"accepted": 3, "latest": 4}


def test_in_simulation_the_flag_is_quiet_at_one_in_a_hundred_and_quick_at_one_in_two():
    assert rule_costs.false_alarms(rule_costs.ours, 0.01, trials=100) <= 0.03
    assert rule_costs.waits(rule_costs.ours, 0.5, trials=50)[45] <= 15
