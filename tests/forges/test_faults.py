"""A forge that fails, limits its rate, or has more pages than one."""

from datetime import timedelta

import pytest
from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.forges.registry import FORGES
from reviews.models import Connection, PullRequest
from reviews.services.forge import threads
from reviews.services.sync import sync_repository
from tests.forges.fakes import connect

pytestmark = pytest.mark.django_db


def discussed(forge, count=3):
    for number in range(1, count + 1):
        forge.comment(forge.open(), f"Point {number}", forge.bot)
    return connect(forge)


def read(repo):
    return sorted(repo.findings.values_list("pull_request", flat=True))


def test_a_request_that_is_not_found_is_named_once_and_listed_until_it_is_read(
    stand_in, admin_client
):
    repo, stand_in.deleted = discussed(stand_in), {2}
    stand_in.merge(2)
    with pytest.raises(UserError, match=r"Pull request #2 could not be read.*404"):
        sync_repository(repo)
    assert (read(repo), repo.last_synced_at) == ([1, 3], None)

    long_ago = dict.fromkeys(["refreshed_at", "updated_at"], timezone.now() - timedelta(days=30))
    repo.requests.update(**long_ago)
    sync_repository(repo)
    assert "pull request #2" in admin_client.get(repo.get_absolute_url()).text
    assert not Connection.objects.get().is_failing

    stand_in.deleted = set()
    repo.requests.update(**long_ago)
    sync_repository(repo)
    assert read(repo) == [1, 2, 3]
    assert not repo.artifacts.filter(state="failed").exists()


def test_a_request_that_breaks_the_server_holds_up_no_other(stand_in):
    repo = discussed(stand_in)
    stand_in.fail("/3/(comments|discussions)", 500)
    with pytest.raises(UserError, match=r"Pull request #3 could not be read.*500"):
        sync_repository(repo)
    assert read(repo) == [1, 2]
    sync_repository(repo)
    assert read(repo) == [1, 2, 3]


def test_a_server_that_fails_for_every_request_is_left_alone(stand_in):
    repo = discussed(stand_in, 5)
    stand_in.fail(r"/\d/(comments|discussions)", 500, times=100)
    with pytest.raises(UserError, match="500"):
        sync_repository(repo)
    assert stand_in.sent("/[12]/(comments|discussions)") == []


def test_a_spent_rate_limit_pauses_the_sync_and_loses_nothing(stand_in):
    repo = discussed(stand_in, 5)
    stand_in.limit(10)
    for _ in "12":
        stand_in.requests.clear()
        with pytest.raises(UserError, match="limits requests until"):
            sync_repository(repo)
    assert stand_in.requests == []
    assert 0 < len(done := read(repo)) < 5
    assert abs(Connection.objects.get().blocked_until.timestamp() - stand_in.reset) < 60

    stand_in.calls_left.clear()
    Connection.objects.update(blocked_until=None)
    sync_repository(repo)
    assert read(repo) == [1, 2, 3, 4, 5]
    assert stand_in.sent(f"/{done[0]}/(comments|discussions)") == []


def test_graphqls_rate_limit_is_obeyed_though_its_status_is_200(github):
    repo = discussed(github)
    github.limit(1, resource="graphql")
    with pytest.raises(UserError, match="limits requests until"):
        sync_repository(repo)
    assert read(repo) == [3]
    assert abs(Connection.objects.get().blocked_until.timestamp() - github.reset) < 60


def test_a_change_is_fetched_again_only_until_it_has_settled(stand_in, monkeypatch):
    stand_in.now = timezone.now().replace(microsecond=0) - timedelta(seconds=10)
    monkeypatch.setattr(threads, "OVERLAP", timedelta(hours=1))
    sync_repository(repo := discussed(stand_in, 1))
    # The forge shows this late, under a time that has been listed already.
    stand_in.now -= timedelta(seconds=5)
    stand_in.comment(1, "A late point", stand_in.bot, line=3)
    monkeypatch.setattr(threads, "OVERLAP", timedelta(0))
    sync_repository(repo)
    assert read(repo) == [1, 1]
    stand_in.requests.clear()
    sync_repository(repo)
    assert stand_in.sent("/1/") == []


def test_the_first_sync_after_an_upgrade_fetches_old_requests_once(stand_in):
    stand_in.say(number := stand_in.open(), "We keep totals in cents.", "bo")
    repo, now = connect(stand_in), timezone.now()
    repo.cursors = dict.fromkeys(["forge_requests", "forge_comments"], now.isoformat())
    repo.save()
    PullRequest.objects.create(repo=repo, number=number, refreshed_at=now, digest="old")
    for _ in "12":
        sync_repository(repo)
    assert repo.comments.get().kind == "conversation"
    assert len(stand_in.sent("/1/(comments|discussions)")) == 1


def archives(forge, *names):
    with FORGES[forge.kind].client(forge.url, forge.token) as client:
        found = client.archives(forge.project, names, timezone.now() - timedelta(days=1))
    return [archive.name for archive in found]


def jobs(gitlab, *names):
    about = {"status": "failed", "ref": "main", "commit": {"id": "a" * 40}}
    about |= {"created_at": timezone.now().isoformat(), "artifacts_file": {"size": 1}}
    gitlab.jobs = [about | {"id": id, "name": name} for id, name in enumerate(names)]


def test_a_repeated_parameter_is_kept_on_later_pages(gitlab):
    jobs(gitlab, *["review"] * 5)
    gitlab.jobs[3]["status"] = "success"
    assert archives(gitlab, "review") == ["review"] * 5


def test_artifacts_are_named_by_globs_and_brackets_are_plain(stand_in):
    names = "ocr-review-result-81-1", "coverage", "lint: [a, b]", "lint: a", "ocr-review-result-9-2"
    jobs(stand_in, *names)
    about = {"expired": False, "created_at": timezone.now().isoformat()}
    stand_in.artifacts = [about | {"id": id, "name": name} for id, name in enumerate(names)]
    assert archives(stand_in, "ocr-review-result-*", "lint: [a, b]") == list(names[::2])
    assert archives(stand_in, "coverage") == ["coverage"]
