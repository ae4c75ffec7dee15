"""The overview opens with its conclusion, and ends with a next step that follows the facts."""

from datetime import timedelta

import pytest
from django.utils import timezone

from reviews.models import Job, Repository
from reviews.services.policy import publish
from reviews.services.policy.versions import set_policy
from tests.effects.test_effects import go_live
from tests.factories import WHEN, make_finding, make_repo

pytestmark = pytest.mark.django_db
LOW = "schema: 1\nnoise_filter: {min_severity: medium}"
GEMINI = {"reviewer": "gemini-code-assist[bot]", "placement": "inline", "severity": "low"}


def findings(count, outcome="ignored", **fields):
    basis = "" if outcome == "open" else "code"
    for number in range(count):
        make_finding(outcome=outcome, basis=basis, pull_request=number + 1, **fields)


def advice(client, query=""):
    page = client.get(f"/{query}")
    found = page.context["advice"]
    assert found.next.title in page.text.replace("&#x27;", "'")
    assert client.get(found.next.url).status_code == 200
    return found


def position(client):
    found = advice(client)
    return found.steps_done, found.next.title


def published(repo, *targets):
    publish.request(repo, "alice", targets)
    publish.publish_pending(repo)


def merge(git):
    git.git("merge", "--no-edit", "ocr-web/policy")
    git.sync()


def test_the_checklist_leads_from_a_first_source_to_an_enforced_policy(maintainer_client, git):
    git.commit()
    repo = git.sync()
    assert position(maintainer_client) == (1, "Bring in a reviewer's findings")
    findings(29, **GEMINI)
    assert position(maintainer_client) == (2, "Collect 30 verdicts")
    findings(1, **GEMINI)
    assert position(maintainer_client) == (3, "Save a policy with a noise filter")
    set_policy(repo, LOW, "alice")
    assert position(maintainer_client) == (4, "Publish the policy and merge it")

    published(repo)
    assert "waiting on the branch ocr-web/policy" in advice(maintainer_client).next.why
    merge(git)
    assert position(maintainer_client) == (5, "Enforce it on every reviewer")
    gap = "matches 30 of the recent findings by gemini-code-assist[bot], but is enforced on 0"
    assert gap in advice(maintainer_client).next.why

    # Only now does the reviewer's own config file get the rule.
    published(repo, "gemini")
    assert not advice(maintainer_client).is_enforced
    merge(git)
    assert position(maintainer_client) == (6, "Check that the rules work")


@pytest.mark.parametrize(("targets", "steps_done"), [(["gemini"], 6), ([], 5)])
def test_a_newer_version_changes_no_step_until_it_is_live(
    maintainer_client, git, targets, steps_done
):
    git.commit()
    repo = git.sync()
    findings(30, **GEMINI)
    set_policy(repo, LOW, "alice")
    published(repo, *targets)
    merge(git)

    set_policy(repo, LOW.replace("medium", "high"), "alice")
    assert position(maintainer_client) == (steps_done, "Publish the policy and merge it")
    published(repo, "gemini")
    assert position(maintainer_client) == (steps_done, "Publish the policy and merge it")
    assert "waiting on the branch ocr-web/policy" in advice(maintainer_client).next.why
    merge(git)
    assert position(maintainer_client) == (6, "Check that the rules work")


def test_a_repository_with_no_git_url_is_told_that_it_needs_one(maintainer_client):
    findings(1)
    set_policy(make_repo(), LOW, "alice")
    assert "shop has no git URL yet" in advice(maintainer_client).next.why


def test_a_live_policy_is_not_called_enforced_before_there_is_a_finding(maintainer_client):
    go_live(LOW)
    assert position(maintainer_client) == (3, "Bring in a reviewer's findings")


@pytest.mark.parametrize(
    ("days_after", "count", "outcome", "title"),
    [
        (-1, 10, "ignored", "Check that the rules work"),
        (1, 9, "ignored", "Check that the rules work"),
        (1, 10, "ignored", "Cut more noise"),
        (1, 30, "open", "Give verdicts"),
    ],
)
def test_after_the_checklist_only_findings_since_going_live_count(
    maintainer_client, days_after, count, outcome, title
):
    go_live(LOW)
    findings(count, outcome, at=WHEN + timedelta(days=days_after))
    assert advice(maintainer_client).next.title == title


def test_a_real_repository_comes_before_the_sample_unless_the_sample_is_selected(admin_client):
    findings(1, repo=make_repo("demo", is_sample=True))
    make_repo("real")
    assert advice(admin_client).repo.name == "real"
    assert advice(admin_client, "?repo=demo").repo.name == "demo"


def test_nobody_is_told_to_do_what_they_may_not(viewer_client, maintainer_client):
    findings(1)
    assert position(viewer_client) == (0, "Read the guide")
    Repository.objects.update(is_restricted=True)
    make_repo("open")
    assert advice(maintainer_client).repo.name == "open"


@pytest.mark.parametrize(
    ("accepted", "ignored", "said"),
    [
        (0, 0, "None of these findings has a verdict yet"),
        (1, 1, "50% of the findings with a verdict were accepted (1 of 2). That is too little"),
        (30, 10, "(30 of 40). The category with the most noise is “style”, where 10 of 10 were"),
    ],
)
def test_the_overview_opens_with_its_conclusion(viewer_client, accepted, ignored, said):
    findings(1, "open", at=timezone.now())
    findings(accepted, "accepted")
    for number in range(ignored):
        make_finding(outcome="ignored", basis="code", category="style", pull_request=100 + number)
    assert said in " ".join(viewer_client.get("/").text.split())


def test_a_repository_with_two_first_syncs_is_named_once(viewer_client):
    Job.objects.create(repo=make_repo(), kind=Job.Kind.SYNC, state=Job.State.RUNNING)
    Job.objects.create(repo=make_repo(), kind=Job.Kind.SYNC)
    assert viewer_client.get("/").text.count("shop is being read") == 1
