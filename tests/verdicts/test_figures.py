"""What the overview and the rates say, and the lists that their links open."""

import csv
import io
import json
import random
import re
from datetime import timedelta
from html import unescape

import pytest
from django.core.management import call_command
from django.utils import timezone

from reviews.models.columns import week_of
from reviews.queries import metrics
from tests.factories import WHEN, make_commit, make_finding, make_repo
from tests.verdicts.test_rates import VERDICTS

pytestmark = pytest.mark.django_db

LINK = re.compile(r'<a [^>]*?href="(/(?:findings|commits)(?:\?[^"]*)?)"[^>]*>(.*?)</a>', re.S)
FIGURE = re.compile(r'class="value" href="([^"]*)".*?class="counts" href="([^"]*)">(\d+) of (\d+)')


def printed(*arguments):
    output = io.StringIO()
    call_command("metrics", *arguments, stdout=output)
    return output.getvalue()


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def chart(page, name):
    return json.loads(re.search(rf'<script id="{name}"[^>]*>(.*?)</script>', page)[1])


def listed(client, url):
    return client.get(unescape(url)).context["page"].paginator.count


@pytest.mark.parametrize(
    ("by", "key", "name"),
    [
        ("pull_request", 1, "blog #1"),
        ("policy_version", 1, "blog v1"),
        ("directory", "src", "blog src"),
    ],
)
def test_keys_that_belong_to_a_repository_are_kept_apart(viewer_client, api, by, key, name):
    for repo in "shop", "shop", "blog":
        make_finding(repo=make_repo(repo), **{by: key})
    expected = {("shop", key, 2), ("blog", key, 1)}

    answered = api.get(f"/api/v1/metrics?by={by}").json()["results"]
    assert sorted(row["findings"] for row in answered) == [1, 2]
    assert {(row["repo"], row["key"], row["findings"]) for row in answered} == expected
    assert json.loads(printed("--by", by, "--json")) == answered
    for text in viewer_client.get(f"/rates?by={by}&csv=1").text, printed("--by", by, "--csv"):
        rows = {(row["repo"], row["key"], row["findings"]) for row in table(text)}
        assert rows == {tuple(map(str, row)) for row in expected}
    assert name in printed("--by", by)
    links = {text: url for url, text in LINK.findall(viewer_client.get(f"/rates?by={by}").text)}
    assert listed(viewer_client, links[name]) == 1


def test_a_reviewer_with_nothing_among_the_newest_findings_keeps_its_row(
    viewer_client, monkeypatch
):
    monkeypatch.setattr(metrics, "HABITS_OVER", 2)
    for day, reviewer in enumerate(["retired", "ocr", "ocr", "ocr", "ocr"]):
        make_finding(reviewer=reviewer, at=WHEN + timedelta(days=day), pull_request=1)
    assert "retired" in viewer_client.get("/rates?by=reviewer").text
    rows = table(viewer_client.get("/rates?by=reviewer&csv=1").text)
    assert [(row["key"], row["repeat_rate"] == "") for row in rows] == [
        ("ocr", False),
        ("retired", True),
    ]


@pytest.mark.parametrize(("newest", "repeats"), [(100, [4, 3, 1]), (2, [4])])
def test_a_reviewers_repeats_open_their_list(viewer_client, monkeypatch, newest, repeats):
    monkeypatch.setattr(metrics, "HABITS_OVER", newest)
    found = [make_finding(gist=gist, at=WHEN + timedelta(days=n)) for n, gist in enumerate("aabaa")]
    page = viewer_client.get("/rates?by=reviewer").text
    url, text = next(link for link in LINK.findall(page) if "repeat=" in link[0])
    assert f"· {len(repeats)} of" in text
    assert list(viewer_client.get(unescape(url)).context["page"]) == [found[n] for n in repeats]


@pytest.mark.parametrize("by", ["category", "reviewer", "pull_request"])
def test_an_empty_csv_has_the_header_of_a_full_one(viewer_client, by):
    empty = viewer_client.get(f"/rates?by={by}&csv=1").text
    assert printed("--by", by, "--csv") == empty
    make_finding()
    assert empty.splitlines() == viewer_client.get(f"/rates?by={by}&csv=1").text.splitlines()[:1]


def test_a_csv_sends_no_control_character_to_the_terminal():
    make_finding(reviewer="\x1b[2J\x07bot\x9b\rx")
    assert table(printed("--by", "reviewer", "--csv"))[0]["key"].split() == ["[2J", "bot", "x"]


def test_the_whole_overview_follows_the_chosen_kind(viewer_client):
    make_finding(reviewer_kind="human", severity="low")
    for _ in range(3):
        make_finding(reviewer_kind="ai", severity="high")
    answer = viewer_client.get("/?kind=human")
    assert chart(answer.text, "volume")["series"][0]["data"] == [1]
    assert answer.context["activity"].severities == [("low", 1)]
    triage = re.search(r'href="([^"]*)">Give verdicts to the open findings', answer.text)[1]
    assert listed(viewer_client, triage) == 1
    assert viewer_client.get("/?kind=all").context["activity"].findings == 4


def improving(end, weeks_apart=4):
    for week in range(4):
        for _ in range(5):
            at = end - timedelta(weeks=week)
            make_finding(at=at, outcome="accepted", basis="code")
            make_finding(at=at - timedelta(weeks=weeks_apart), outcome="ignored", basis="code")


def test_a_change_in_old_data_says_when_it_happened(viewer_client):
    end = timezone.now() - timedelta(weeks=48)
    improving(end)
    page = viewer_client.get("/").text
    assert "latest 4 weeks" not in page
    assert f"+100 points in the 4 weeks to {week_of(end) + timedelta(days=6)}" in page


def test_a_date_in_the_future_moves_no_chart_and_is_in_no_recent_period(viewer_client):
    now = timezone.now()
    improving(now)
    before = viewer_client.get("/").text
    make_commit(at=now + timedelta(days=3650))
    make_finding(at=now + timedelta(days=3650), outcome="ignored", basis="code")
    after = viewer_client.get("/").text
    for name in "trend", "volume":
        assert chart(after, name) == chart(before, name)
    assert "+100 points in the latest 4 weeks" in after
    assert "1 commit is dated in the future" in after
    assert listed(viewer_client, "/commits?period=7d") == 0


@pytest.fixture
def history():
    pick, now = random.Random(2).choice, timezone.now()
    repos, days = [make_repo("shop"), make_repo("blog")], [1, 9, 29, 31, -400]
    for _ in range(40):
        at = now - timedelta(days=pick(days))
        make_commit(repo=pick(repos), at=at, review_status=pick(["", "approved"]))
        make_finding(
            repo=pick(repos),
            at=at,
            **dict(zip(("outcome", "basis"), pick(VERDICTS), strict=True)),
            reviewer=pick(["ocr", "ocr-deep", "OCR", ""]),
            reviewer_kind=pick(["ai", "ai", "human"]),
            severity=pick(["low", "critical"]),
            pull_request=pick([None, 1]),
            policy_version=pick([None, 0, 1]),
            directory=pick(["", "src"]),
            model=pick(["", "qwen"]),
            suppressed=pick([False] * 5 + [True]),
        )


@pytest.mark.parametrize(
    "address",
    [
        "/",
        "/?kind=human&repo=shop",
        "/?kind=all&period=30d",
        "/rates?by=pull_request&without=model",
        "/rates?by=policy_version&basis=code&basis=manual",
        "/rates?by=directory&kind=all",
        "/rates?by=reviewer",
        "/rates?by=reviewer&reviewer=Deep",
        "/rates?by=week&period=30d",
        "/rates?by=kind&kind=all&outcome=ignored&outcome=wont_fix",
    ],
)
def test_every_count_opens_a_list_of_that_length(viewer_client, history, address):
    page = viewer_client.get(address).text
    claims = set()
    for count_url, total_url, count, total in FIGURE.findall(page):
        claims |= {(count_url, count), (total_url, total)}
    for url, text in LINK.findall(page):
        if number := re.fullmatch(r'(\d+)|.*<span class="muted">(\d+)</span>', text):
            claims.add((url, number[1] or number[2]))
    assert len(claims) > 3
    assert {(url, str(listed(viewer_client, url))) for url, _ in claims} == claims
