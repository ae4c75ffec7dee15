"""Whatever fails, and wherever a worker dies, nothing is folded twice."""

from datetime import timedelta

import pytest
from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.models import Connection, Moderation
from reviews.moderation import queueing
from reviews.moderation.working import moderate
from reviews.services.sync import sync_request
from reviews.services.worker import work_until_idle
from tests.loopback import Reply
from tests.moderation.team import Killed, is_write, killed_after_a_write


def read(team):
    """A comment that a sync has stored, and that no pass has seen."""
    id = team.post()
    sync_request(team.repo, team.number)
    team.repo.jobs.all().delete()
    return id


def test_a_kill_after_the_forges_answer_is_made_good_without_a_second_write(on_each):
    team = on_each
    id = read(team)
    with killed_after_a_write(), pytest.raises(Killed):
        moderate(team.repo)
    assert team.fate(id) == "folding"
    moderate(team.repo)

    assert (team.fate(id), team.act(id).resolved) == ("folded", True)
    assert len(team.writes()) == len(team.marks(id))
    team.command("undo", team.act(id).pk)
    assert not team.marks(id)


def test_what_is_reopened_between_a_kill_and_the_restart_is_not_folded_again(on_gitlab):
    team = on_gitlab
    id = read(team)
    with killed_after_a_write(), pytest.raises(Killed):
        moderate(team.repo)
    team.fake.reopen(id)
    moderate(team.repo)
    assert (team.fate(id), len(team.writes())) == ("left_alone unsure", 1)


def test_a_lost_answer_is_looked_up_and_a_failed_write_is_tried_again(on_gitlab):
    team = on_gitlab
    lost, failed = read(team), read(team)
    team.fake.fail_after(f"PUT .*/d{lost}")
    team.fake.fail(f"PUT .*/d{failed}", 502, times=1)
    with pytest.raises(UserError, match="502"):
        moderate(team.repo)
    assert (team.fate(lost), team.fate(failed)) == ("folded", "folding")
    assert "502" in team.act(failed).error

    Moderation.objects.update(passed_at=timezone.now() - timedelta(hours=1))
    queueing.schedule_leftovers()
    work_until_idle()
    assert (team.fate(failed), len(team.writes())) == ("folded", 3)
    assert Moderation.objects.get().error == ""


def test_a_rate_limit_with_status_200_stops_the_pass_and_loses_nothing(on_github):
    team = on_github
    id = read(team)
    limited = Reply({"errors": [{"type": "RATE_LIMITED", "message": ""}]}, 200, {"Retry-After": 99})
    team.fake.on_request = lambda request: b"resolveReviewThread" in request.body and limited
    with pytest.raises(UserError, match="limits requests"):
        moderate(team.repo)
    assert (team.fate(id), team.marks(id)) == ("folding", {"minimised"})
    Moderation.objects.update(passed_at=None)
    queueing.schedule_leftovers()
    assert not team.repo.jobs.exists()

    team.fake.on_request = None
    Connection.objects.update(blocked_until=None)
    moderate(team.repo)
    assert team.is_folded(id) and team.fate(id) == "folded"


def test_a_thread_that_someone_resolves_just_before_us_is_not_claimed(on_gitlab):
    team = on_gitlab
    id = read(team)
    team.fake.on_request = lambda request: is_write(request) and team.fake.resolve(id, "bo")
    moderate(team.repo)
    assert (team.fate(id), team.act(id).can_be_undone) == ("left_alone closed", False)


def test_a_request_that_cannot_be_read_holds_up_no_other(on_gitlab):
    team = on_gitlab
    id, newer = read(team), team.host.open({"other.py": "x = 1\n"})
    stuck = team.post(number=newer)
    sync_request(team.repo, newer)
    team.fake.deleted.add(newer)
    with pytest.raises(UserError, match=f"#{newer}: GitLab answered 404"):
        moderate(team.repo)
    assert (team.fate(id), team.fate(stuck)) == ("folded", "folding")
