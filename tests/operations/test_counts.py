import json
from collections import Counter
from datetime import timedelta
from io import StringIO
from random import Random

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from reviews.models import Commit, Finding
from reviews.models.columns import week_of
from reviews.queries.commits import CommitFilter
from reviews.queries.counts import REPO, counts
from reviews.queries.findings import FindingFilter
from reviews.queries.metrics import Selection
from tests.factories import make_commit, make_finding, make_repo
from tests.operations.scenes import fill

pytestmark = pytest.mark.django_db


BY = "placement", "reviewer", "model", "rule", "directory", "pull_request"


def write_at_random(pick):
    """Add, change and delete findings and commits. Gives the times that they may have."""
    now = timezone.now()
    repos, days = [make_repo("a"), make_repo("B")], [now - timedelta(days=n) for n in range(60)]
    values = {
        "category": ["bug", "style"],
        "severity": ["low", "high"],
        "outcome": ["open", "accepted"],
        "basis": ["", "code"],
        "reviewer_kind": ["ai", "human"],
        "suppressed": [False, False, True],
        "absent": [False, False, True],
        "placement": ["inline", "body", "report"],
        "reviewer": ["ocr", "ocr-two"],
        "model": ["", "m"],
        "rule": ["", "R1", "r" * 200],
        "directory": ["", "src", "Tests", "源/码"],
        "pull_request": [None, 0, 9, 10, 11, 2**31 - 1],
    }
    for _ in range(150):
        found = make_finding(
            "x", pick(repos), pick(days), **{k: pick(v) for k, v in values.items()}
        )
        made = make_commit("x", pick(repos), pick(days), approvals=pick([[], ["bob"]]))
        finding, commit = Finding.objects.filter(pk=found.pk), Commit.objects.filter(pk=made.pk)
        name, day = pick(list(values)), pick(days)
        finding.update(
            **pick([{name: pick(values[name])}, {"first_seen": day, "week": week_of(day)}])
        )
        commit.update(review_status=pick(["", "", "approved"]))
        pick([finding, commit, commit.none(), commit.none()]).delete()
    return days


def any_scope(pick, days):
    day = pick(days).date()
    span = pick([{}, {"period": "30d"}, {"after": day}, {"before": day}, {"week": day}])
    return (
        span | pick([{}, {}, {"repo": "a"}, {"repo": "none"}]) | pick([{}, {}, {"period": "90d"}])
    )


def test_rollups_agree_with_the_rows_after_any_writes():
    pick = Random(1).choice
    days = write_at_random(pick)
    for _ in range(300):
        scope = any_scope(pick, days)
        narrower = [{}, {"kind": ["ai"], "counted": "true"}, {"counted": "false"}]
        narrower += [{"severity": ["low"], "outcome": ["open"]}, {"category": ["bug"]}]
        narrower += [{}, {}, {"reviewer": "two"}, {"rule": "R1"}, {"directory": "src"}]
        narrower += [{"placement": ["body", "report"]}]
        by = pick(["week", "category", *BY]), pick(["basis", "basis", "week", REPO])
        for filters, columns in (
            (FindingFilter(scope | pick(narrower)), tuple(dict.fromkeys(by))),
            (CommitFilter(scope | pick([{}, {"review_status": "Named"}])), ("status",)),
        ):
            assert counts(filters, *columns) == Counter(filters.qs.values_list(*columns))


def test_a_page_of_rates_is_that_part_of_the_whole_list():
    pick = Random(2).choice
    days = write_at_random(pick)
    narrower = [{}, {}, {"kind": "all"}, {"basis": "code"}, {"outcome": "open"}, {"rule": "R1"}]
    narrower += [{"pull_request": 9}, {"directory": "src"}, {"without": "pull_request"}]
    for _ in range(150):
        selection = Selection(any_scope(pick, days) | pick(narrower))
        by, start, most = pick(BY[3:]), pick([0, 0, 2, 50]), pick([3, 50])
        found, whole = selection.some_tallies(by, start, most), selection.tallies(by)
        assert (found.tallies, found.groups) == (whole[start : start + most], len(whole))


@pytest.mark.parametrize("by", BY[:5])
@pytest.mark.parametrize("scope", [{}, {"repo": "shop"}, {"after": "2026-03-02"}])
def test_these_rates_read_no_finding(by, scope):
    make_finding(model="m", rule="r", directory="shop")
    with CaptureQueriesContext(connection) as made:
        assert Selection(scope).some_tallies(by, 0, 50).tallies[0].findings == 1
    assert not any("reviews_finding" in query["sql"] for query in made)


def test_pull_requests_come_in_pages_with_the_largest_first(viewer_client, api):
    for number in *range(1, 53), 30:
        make_finding(pull_request=number)
    for asked, first in ("", 30), ("x", 30), (2, 51), (9, 51), (10**30, 51), (-1, 51):
        page = viewer_client.get(f"/rates?by=pull_request&page={asked}").context["page"]
        assert (page[0].tally.key, page.paginator.count) == (first, 52)

    url = "/api/v1/metrics?by=pull_request"
    whole, first = api.get(url).json()["results"], api.get(f"{url}&limit=30").json()
    last = api.get(first["next"]).json()
    assert (first["results"] + last["results"], last["count"], last["next"]) == (whole, 52, None)
    assert api.get(f"{url}&limit=0").status_code == 400

    printed = StringIO()
    call_command("metrics", "--by", "pull_request", "--limit", "2", "--json", stdout=printed)
    assert json.loads(printed.getvalue()) == whole[:2]
    with pytest.raises(CommandError, match="at least 1"):
        call_command("metrics", "--limit", "0")


def test_a_rate_over_whole_weeks_reads_no_finding():
    make_finding()
    with CaptureQueriesContext(connection) as made:
        assert counts(FindingFilter({"kind": ["ai"]}), "category") == {("bug",): 1}
    assert ["reviews_rollup" in query["sql"] for query in made] == [True]


@pytest.mark.parametrize(
    "path",
    [
        "/?period=1y",
        "/triage",
        "/rates?by=reviewer",
        "/search?q=cart",
        "/errors",
        "/tickets",
        "/decisions",
        "/patterns",
        "/recurring",
        "/tuning",
        "/versions",
        "/experiments",
        "/connections",
        "/health",
        "/audit",
        "/people",
        "/tokens",
        "/api/v1/findings",
        "/api/v1/commits",
        "/api/v1/runs",
        "/api/v1/decisions",
        "/api/v1/patterns",
    ],
)
def test_more_repositories_take_no_more_queries(admin_client, path):
    def queries():
        assert admin_client.get(path).status_code == 200
        with CaptureQueriesContext(connection) as made:
            admin_client.get(path)
        return len(made)

    fill("one"), fill("two")
    few = queries()
    fill("three"), fill("four")
    assert queries() <= few
