"""The sentence that each page about sources, commits and runs opens with."""

import re
from datetime import timedelta
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from reviews.models import Artifact, Connection, Repository, Run
from tests.reports import issue, report, upload

pytestmark = pytest.mark.django_db


def opening(client, url):
    found = re.search(r'<p class="lede"[^>]*>(.*?)</p>', client.get(url).text, re.DOTALL)
    return found and " ".join(unescape(found[1]).split())


def test_sources_counts_repositories_findings_and_failed_syncs(viewer_client):
    assert opening(viewer_client, "/sources") is None
    upload(report(issue(), issue("It leaks")))
    assert opening(viewer_client, "/sources") == "1 repository is set up. Findings so far: 2."
    upload(report(issue()), repo="wallet")
    Repository.objects.filter(name="wallet").update(last_error="No route")
    assert opening(viewer_client, "/sources") == (
        "2 repositories are set up. Findings so far: 3. The last sync failed for 1 repository."
    )
    assert opening(viewer_client, "/sources?find=shop") is None


@pytest.mark.parametrize(
    ("source", "has_forge", "said"),
    [
        ("", False, "new history comes only from uploads."),
        ("/srv/shop", False, "so comments on pull requests are not synced."),
        ("", True, "acme/shop. It has no git source, so ocr-web cannot see whether the code was"),
        ("/srv/shop", True, "its review comments from the pull requests of acme/shop."),
    ],
)
def test_a_repository_says_where_its_history_comes_from(viewer_client, source, has_forge, said):
    forge = Connection.objects.create(kind="gitea", name="gitea") if has_forge else None
    Repository.objects.create(name="shop", source=source, forge=forge, project="acme/shop")
    assert said in opening(viewer_client, "/sources/shop")


def test_a_file_says_whether_it_was_imported(viewer_client):
    upload(report(issue(), issue("It leaks")))
    url = Artifact.objects.get().get_absolute_url()
    assert opening(viewer_client, url) == "This file was imported, and holds 2 findings."
    Artifact.objects.update(state=Artifact.State.PENDING)
    assert opening(viewer_client, url) == "This file is waiting to be imported."
    Artifact.objects.update(state=Artifact.State.FAILED)
    assert opening(viewer_client, url) == "This file was not imported."


def test_only_a_connection_whose_last_call_succeeded_counts_as_working(admin_client):
    now, hour = timezone.now(), timedelta(hours=1)
    for name, state in {
        "working": {"last_success_at": now},
        "failing": {"last_success_at": now - hour, "last_error_at": now},
        "limited": {"last_success_at": now, "blocked_until": now + hour},
        "new": {},
    }.items():
        Connection.objects.create(kind="gitea", name=name, **state)
    assert opening(admin_client, "/connections") == (
        "1 of 4 connections is working. 1 has not been used or tested yet."
    )


def test_commits_say_how_many_record_a_review_and_what_was_found(viewer_client, git):
    plain = git.commit("Start")
    git.commit("Add a cart\n\nReviewed-by: bo")
    squashed = git.commit("Add tax (#7)\n\nReview-Status: approved")
    git.sync()
    said = "A review status or a reviewer is recorded for "
    assert opening(viewer_client, "/commits?period=all") == said + "2 of 3 commits."
    assert opening(viewer_client, "/commits?period=all&reviewer=bo") == said + "1 of 1 commit."

    first, last = (reverse("commit", args=["shop", sha]) for sha in (plain, squashed))
    assert opening(viewer_client, first) == "No findings are recorded for this commit."
    upload(report(issue()), commit=plain)
    upload(report(issue("It leaks"), issue("It hangs")), pull_request=7)
    assert opening(viewer_client, first) == "Reviewers raised 1 finding on this commit."
    assert opening(viewer_client, last) == (
        "This commit came from pull request #7, on which reviewers raised 2 findings."
    )


def test_runs_say_how_many_did_not_finish(viewer_client):
    upload(report(issue()))
    run = reverse("run", args=[Run.objects.get().id])
    assert opening(viewer_client, run) == "This run reported 1 finding."
    assert opening(viewer_client, "/runs") == "None of these runs failed or stopped early."
    upload(report(status="failed"), name="second.json")
    assert opening(viewer_client, "/runs") == "1 of 2 runs failed or may be missing findings."


def queries_of(client, url, containing):
    with CaptureQueriesContext(connection) as captured:
        assert client.get(url).status_code == 200
    return [query["sql"] for query in captured if containing in query["sql"]]


def test_a_commits_conclusion_does_not_search_the_findings_again(viewer_client, git):
    sha = git.commit("Start")
    git.sync()
    upload(report(issue()), commit=sha)
    page = reverse("commit", args=["shop", sha])
    assert len(queries_of(viewer_client, page, 'FROM "reviews_finding"')) == 1


def test_a_commit_counts_findings_beyond_those_that_it_lists(viewer_client, git, monkeypatch):
    monkeypatch.setattr("reviews.web.history.commits.PAGE_SIZE", 1)
    sha = git.commit("Start")
    git.sync()
    upload(report(issue("It leaks"), issue("It hangs")), commit=sha)
    page = reverse("commit", args=["shop", sha])
    assert opening(viewer_client, page) == "Reviewers raised 2 findings on this commit."


def test_the_list_of_runs_counts_all_runs_only_once(viewer_client):
    upload(report(issue()))
    counting = queries_of(viewer_client, "/runs", "COUNT(*)")
    assert len([sql for sql in counting if 'FROM "reviews_run"' in sql]) == 1
