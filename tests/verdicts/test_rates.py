import json
import random
import re
from collections import Counter
from html import unescape

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from reviews.domain.outcomes.rates import Rate, Tally
from reviews.queries.metrics import Selection, rate_rows
from tests.factories import make_finding, make_run
from tests.reports import issue, report, upload
from tests.threads import comment, reply

pytestmark = pytest.mark.django_db

VERDICTS = [
    *[("accepted", basis) for basis in ("manual", "statement", "reviewer_mark", "code")],
    ("false_positive", "statement"),
    ("wont_fix", "manual"),
    ("ignored", "code"),
    ("open", ""),
]


def varied(count=120):
    pick = random.Random(1).choice
    return [
        make_finding(
            **dict(zip(("outcome", "basis"), pick(VERDICTS), strict=True)),
            category=pick(["bug", "style"]),
            reviewer_kind=pick(["ai", "ai", "human"]),
            suppressed=pick([False] * 5 + [True]),
        )
        for _ in range(count)
    ]


def test_rates_equal_an_independent_count(api):
    counted = [f for f in varied() if f.reviewer_kind == "ai" and not f.suppressed]
    rows = api.get("/api/v1/metrics?by=category").json()["results"]
    assert len(rows) == 2
    for row in rows:
        own = [finding for finding in counted if finding.category == row["key"]]
        n = Counter(finding.outcome for finding in own)
        judged = sum(finding.basis in ("manual", "statement") for finding in own)
        decided = len(own) - n["open"]
        assert row["acceptance_rate"] == n["accepted"] / decided
        assert row["false_positive_rate"] == n["false_positive"] / judged
        assert row["noise_rate"] == (n["false_positive"] + n["ignored"]) / decided
        assert row["coverage"] == decided / len(own)


@pytest.mark.parametrize("page", ["/", "/rates?by=model&basis=code&basis=manual"])
def test_every_figure_links_to_exactly_its_findings(viewer_client, api, page):
    varied(60)
    pattern = r'class="value" href="(.*?)".*?class="counts" href="(.*?)">(\d+) of (\d+)'
    figures = re.findall(pattern, viewer_client.get(page).text)
    assert len(figures) >= 4
    for *urls, count, total in figures:
        listed = [api.get(f"/api/v1{unescape(url)}").json()["count"] for url in urls]
        assert listed == [int(count), int(total)]


FILES = [
    json.dumps([comment()]),
    json.dumps([reply(2, "Fixed.")]),
    json.dumps([reply(3, "Not a bug, this is a false positive.")]),
    json.dumps([comment(4, "Slow loop")]),
    json.dumps(
        [comment(4, "Slow\nAddressed in commit abc1234", updated_at="2026-02-01T00:00:00Z")]
    ),
    report(issue(), created_at="2026-01-01T00:00:00Z"),
    report(issue(severity="high"), issue("Leak"), created_at="2026-01-09T00:00:00Z"),
]


def rates_after(files):
    with transaction.atomic():
        for text in files:
            upload(text)
        rows = [rate_rows(Selection({}), by) for by in ("category", "severity", "week")]
        transaction.set_rollback(True)
    return rows


@settings(max_examples=15)
@given(st.permutations([*FILES, FILES[1]]))
def test_rates_do_not_depend_on_the_order_of_import(files):
    assert rates_after(files) == rates_after(FILES)


def test_intervals_are_wilsons_and_no_data_is_null():
    assert Rate(42, 63).interval == pytest.approx((0.5437, 0.7705), abs=1e-4)
    assert Tally().as_json()["acceptance_rate"] is None


@pytest.mark.parametrize(("accepted", "ignored", "flagged"), [(0, 5, 0), (4, 16, 0), (4, 56, 1)])
def test_a_category_is_flagged_only_when_the_sample_supports_it(accepted, ignored, flagged):
    tally = Tally()
    tally.add("accepted", "code", accepted)
    tally.add("ignored", "code", ignored)
    assert tally.is_poorly_accepted == flagged


def test_a_name_cannot_become_a_formula(viewer_client):
    make_finding(reviewer="=cmd()")
    assert "\n'=cmd()," in viewer_client.get("/rates?by=reviewer&csv=1").text


def test_tokens_count_each_run_and_each_accepted_finding_once():
    runs = [make_run(tokens_in=100, tokens_out=20), make_run(tokens_in=300), make_run()]
    accepted = {"outcome": "accepted", "basis": "code"}
    for fields, seen_in in (accepted, runs), (accepted, runs[:1]), ({}, runs), (accepted, runs[2:]):
        finding = make_finding(**fields)
        for run in seen_in:
            finding.occurrences.create(run=run, key=finding.id, claim={})
    assert rate_rows(Selection({}), "reviewer")[0]["tokens_per_accepted"] == 210
