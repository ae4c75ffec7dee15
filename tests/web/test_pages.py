import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import strip_tags

from reviews.models import Finding, Job, Repository
from tests.factories import make_commit, make_finding, make_note, make_repo, make_run
from tests.reports import issue, report, upload

pytestmark = pytest.mark.django_db

LISTS = ["/", "/findings", "/commits", "/runs", "/sources", "/search?q=script"]
HOSTILE = '"><script>alert(1)</script> [x](javascript:alert(1)) `<img src=x>`'


def hostile_pages(repo="shop"):
    repo = make_repo(repo)
    texts = dict.fromkeys(["path", "reviewer", "code", "suggestion", "details", "rule"], HOSTILE)
    finding = make_finding(f"{HOSTILE}\n\n{HOSTILE}", repo, url="javascript:alert(1)", **texts)
    commit = make_commit(HOSTILE, repo, body=HOSTILE, author=HOSTILE, files=[HOSTILE])
    make_note(HOSTILE, repo, sha=commit.sha)
    run = make_run(repo, summary=HOSTILE, events=[{"kind": "dropped", "body": HOSTILE}])
    return [f"/findings/{finding.id}", f"/commits/{repo.name}/{commit.sha}", f"/runs/{run.id}"]


@pytest.mark.parametrize("path", [*LISTS, "/search"])
def test_an_empty_page_names_the_next_step(viewer_client, path):
    answer = viewer_client.get(path)
    assert answer.status_code == 200
    [empty] = re.findall(r'class="[^"]*\bempty\b[^"]*">(.*?)</(?:div|li)>', answer.text, re.S)
    advice = strip_tags(empty).split()
    assert len(advice) >= 8, advice


def test_ingested_text_stays_text(viewer_client):
    for path in *hostile_pages("acme/shop"), *LISTS, "/sources/acme/shop":
        answer = viewer_client.get(path)
        assert answer.status_code == 200, path
        assert "default-src 'self'" in answer["Content-Security-Policy"]
        for markup in "<script>alert", "<img src=x", 'href="javascript':
            assert markup not in answer.text, path


@pytest.mark.parametrize("path", LISTS[:-1])
def test_more_rows_take_no_more_queries(viewer_client, path):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert viewer_client.get(path).status_code == 200
        return len(made)

    # With one repository in view, the overview also marks its changes on the trend.
    hostile_pages(), hostile_pages("blog")
    few = queries()
    for name in "abcde":
        hostile_pages(name)
    assert queries() == few


def test_a_wrong_filter_says_so_and_matches_nothing(viewer_client):
    make_finding("Leak")
    page = viewer_client.get("/findings?severity=huge").text
    assert "Select a valid choice" in page
    assert "Leak" not in page


def test_an_admin_adds_configures_and_deletes_a_source(admin_client, git):
    assert "no folder" in admin_client.post("/sources/-/add", {"source": "/no/such"}).text
    admin_client.post("/sources/-/add", {"source": str(git.path), "token": "hush-hush"})
    assert Job.objects.get().kind == "sync"
    assert "hush" not in str(Repository.objects.values().get())
    settings = {"source": str(git.path), "globs": "out/**\r\n\r\n*.sarif", "sync_minutes": 5}
    admin_client.post("/sources/shop/-/settings", settings)
    assert Repository.objects.get().globs == ["out/**", "*.sarif"]
    admin_client.post("/sources/shop/-/remove", {"name": "shop"})
    assert not Repository.objects.exists()


@pytest.mark.parametrize(("weeks_apart", "is_compared"), [(4, True), (20, False)])
def test_the_latest_weeks_are_compared_only_with_those_just_before(
    viewer_client, weeks_apart, is_compared
):
    for week in range(4):
        for _ in range(5):
            at = timezone.now() - timedelta(weeks=week + weeks_apart)
            make_finding(at=at, outcome="ignored", basis="code")
            make_finding(at=at + timedelta(weeks=weeks_apart), outcome="accepted", basis="code")
    assert ("+100 points in the latest 4 weeks" in viewer_client.get("/").text) == is_compared


def test_a_squash_merge_shows_the_findings_of_its_pull_request(viewer_client):
    commit = make_commit("Add the cart (#7)", pull_request=7)
    make_finding("Leak", pull_request=7), make_finding("Race", pull_request=8)
    page = viewer_client.get(f"/commits/shop/{commit.sha}").text
    assert ("Leak" in page, "Race" in page) == (True, False)


def test_a_page_about_one_finding_or_commit_keeps_its_repository_in_view(admin_client, git):
    sha = git.commit("Work", {"cart.py": "a\n"})
    git.sync()
    upload(report(issue(), commit=sha))
    finding = Finding.objects.get()
    run = finding.occurrences.get().run_id
    for address in finding.get_absolute_url(), f"/commits/shop/{sha}", f"/runs/{run}":
        assert 'href="/triage?repo=shop"' in admin_client.get(address).text


@pytest.mark.parametrize(
    "path", ["/", "/findings", "/rates", "/search?q=total", "/runs/{run}", "/commits/shop/{sha}"]
)
def test_a_browser_does_not_keep_a_page_of_verdicts_for_back(viewer_client, path):
    answer = viewer_client.get(path.format(run=make_run().id, sha=make_commit().sha))
    assert answer.status_code == 200
    assert "no-store" in answer.get("Cache-Control", "")


@pytest.mark.parametrize("path", ["/tuning", "/policy", "/suggestions", "/publish", "/versions"])
def test_a_browser_does_not_keep_a_page_about_a_policy_for_back(viewer_client, path):
    answer = viewer_client.get(path, {"repo": make_repo().name})
    assert answer.status_code == 200
    assert "no-store" in answer.get("Cache-Control", "")


def test_a_page_under_more_gets_a_tab_while_it_is_open(viewer_client):
    current = '<a href="/runs" aria-current="page">Runs</a>'
    assert current in viewer_client.get("/runs").text
    findings = viewer_client.get("/findings").text
    assert current not in findings and '<a class="menu-item" href="/runs">' in findings
