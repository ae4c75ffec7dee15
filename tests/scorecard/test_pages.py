"""The page, the exports and the API."""

import json
import re
from datetime import timedelta
from html import unescape

import pytest
from django.core.management import CommandError
from django.http import QueryDict
from django.urls import reverse
from markdown_it import MarkdownIt

from reviews.domain.dates import UNDATED
from reviews.domain.outcomes.verdicts import Basis, Outcome, Proof
from reviews.models import Evidence, Price
from reviews.queries.counts import Listed
from reviews.queries.findings import FindingFilter
from reviews.scorecard import reading
from reviews.scorecard.tables import tables_of
from reviews.spot_checks.models import SpotCheck, SpotPick
from tests.factories import WHEN, make_repo, make_run
from tests.pull_requests.rows import printed, words_of
from tests.scorecard.rows import card, pulls, reviewed

pytestmark = pytest.mark.django_db


@pytest.fixture
def history():
    for week in range(5):
        at, these = WHEN + timedelta(weeks=week), pulls(3 * week + 3, first=3 * week + 1)
        reviewed("bot", these, "aaAF+-m.", at=at)
        reviewed("bot", these[:1], "ai", at=at, severity="high", category="security", line_start=5)
        reviewed("bot-2", these[1:], "aiW.", at=at)
        reviewed("bot-2", these[:1], "i", at=at, severity="critical", line_start=6)
        reviewed("third", [these[0], 100 + week, 200 + week], "aF", at=at, category="style")
    reviewed("bot", [1], "a", suppressed=True)
    reviewed("bot", [50], "ai", at=UNDATED)
    reviewed("bot-2", [1], "ai", make_repo("other"))
    make_run(tool="bot-2", pull_request=50)
    for finding in reviewed("bot", [2], "AW"):
        proof = Proof("code", Basis.CODE, Outcome.ACCEPTED, WHEN)
        Evidence.objects.create(finding=finding, **vars(proof))
    Price.objects.create(reviewer="bot", amount=100, per="month", currency="USD")


def listed(url):
    filters = FindingFilter(QueryDict(url.partition("?")[2]))
    assert filters.is_valid()
    return len(Listed(filters))


def claims(cell):
    """Each link, with the number of findings that its words promise, if they give one."""
    for link in cell.value, *cell.notes:
        if link.url and link is cell.value and cell.rate:
            yield link.url, cell.rate.count
        elif link.url and not re.search("%|pull request", link.text):
            yield link.url, int(re.findall(r"\d+", link.text)[-1])


@pytest.mark.parametrize(
    "view, most",
    [
        ({}, 1000),
        ({"by_code": True}, 1000),
        ({"repo": "shop", "after": "3/10/2026", "before": "2026-04-01"}, 1000),
        ({"severity": ["high", "medium"], "category": ["bug", "security"]}, 150),
    ],
)
def test_every_figure_opens_exactly_its_findings(history, monkeypatch, view, most):
    monkeypatch.setattr(reading, "MOST_FINDINGS", most)
    made = card(**view)
    cells = [cell for table in tables_of(made) for row in table.rows for cell in row]
    promised = dict(claim for cell in cells for claim in claims(cell))
    promised |= {s.url: len(s) for e in made.compared for s in e.findings.by_evidence.values() if s}

    assert len(promised) > 20
    assert {url: listed(url) for url in promised} == promised


def test_the_page_opens_with_the_conclusions_and_its_links_show_chips(history, viewer_client):
    page = viewer_client.get("/scorecard")

    words = unescape(words_of(page))
    assert words.index(card().conclusions[0]) < words.index("Side by side")
    assert "Acceptance over time" in words
    alone = unescape(re.search(r'href="([^"]*missed_by[^"]*unmarked[^"]*)"', page.text)[1])
    chips = words_of(viewer_client.get(alone))
    assert "also reviewed by: bot-2" in chips and "Not found by: third" in chips


def test_a_filter_that_would_decide_the_comparison_is_ignored(history, viewer_client):
    page = viewer_client.get("/scorecard?outcome=accepted&reviewer=bot&basis=code")

    assert page.context["card"].conclusions == card().conclusions
    assert not page.context["chips"]


def test_unjudged_findings_come_with_the_offer_of_a_spot_check(maintainer_client, viewer_client):
    reviewed("bot", pulls(3), "ai")

    assert "nobody has judged any Check 30 findings" in words_of(
        maintainer_client.get("/scorecard")
    )
    assert "Check 30 findings" not in words_of(viewer_client.get("/scorecard"))


def test_an_empty_page_names_the_next_step(viewer_client):
    assert "import what your reviewers have posted" in words_of(viewer_client.get("/scorecard"))


@pytest.mark.parametrize(
    "query, said",
    [
        ("evidence=hearsay", "Evidence is either"),
        ("after=soon", "after: Enter a valid date"),
        ("&".join(f"compare={n}" for n in range(7)), "at most 6 reviewers"),
    ],
)
def test_bad_parameters_are_explained(viewer_client, api, query, said):
    for answer in viewer_client.get(f"/scorecard?{query}"), api.get(f"/api/v1/scorecard?{query}"):
        assert answer.status_code == 400
        assert said in answer.text


def test_the_api_gives_what_the_command_prints(history, api):
    answer = api.get("/api/v1/scorecard?repo=shop&compare=bot&compare=third").json()

    chosen = "--repo", "shop", "--compare", "bot", "--compare", "third"
    assert answer == json.loads(printed("scorecard", *chosen, "--json"))
    assert [sorted(pair["reviewers"]) for pair in answer["pairs"]] == [["bot", "third"]]


def test_an_unknown_reviewer_fails_the_command_and_is_named_on_the_page(history, viewer_client):
    with pytest.raises(CommandError, match=r"nobody has no AI findings to compare\. Known: bot"):
        printed("scorecard", "--compare", "nobody")
    assert "No findings of nobody" in words_of(viewer_client.get("/scorecard?compare=nobody"))


def test_the_html_file_needs_nothing_else(history, settings, maintainer_client):
    assert "href" not in printed("scorecard", "--format", "html")
    settings.PUBLIC_URL = "https://reviews.example"

    download = maintainer_client.get("/scorecard?format=html")

    assert download["Content-Disposition"] == 'attachment; filename="scorecard.html"'
    assert download.text == printed("scorecard", "--format", "html")
    assert not re.search(r"<(script|link|img|form)|src=|url\(|@import", download.text)
    links = set(re.findall(r'href="([^"?]*)', download.text))
    assert links == {"https://reviews.example/findings"}


@pytest.mark.parametrize(
    "name", ["<b>x</b> | [y](z) *z* `c`", "1. first", "- dash", "https://evil.example \x1b[2J\nx"]
)
def test_a_name_stays_text_in_every_format(name):
    reviewed(name, pulls(30), "aaaai")
    reviewed("poor", pulls(30), "aiiii")

    parser = MarkdownIt("js-default", {"html": True})
    shown = parser.render(printed("scorecard", "--format", "markdown"))
    text = printed("scorecard")

    assert set(re.findall(r"<(\w+)", shown)) == {
        *("h1", "h2", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td")
    }
    assert shown.count("<ul>") == 1 and "https://" not in shown
    assert f"<li>{name.split()[0]}" in unescape(shown).replace("\u200b", "")
    assert "<b>" not in printed("scorecard", "--format", "html")
    assert "\x1b" not in text and "\nx" not in text


def test_a_spot_check_is_shown_beside_the_inferred_rates(maintainer_client):
    reviewed("bot", pulls(40), "a")
    maintainer_client.post(reverse("spot_checks-draw"), {"reviewer": "bot"})
    SpotPick.objects.filter(number__lte=30).update(answer="accepted")
    SpotPick.objects.filter(number__lte=6).update(answer="false_positive")

    page = maintainer_client.get("/scorecard")

    assert "A spot check of 30 random findings of bot found 20% to be false" in words_of(page)
    assert "False positives are unknown" not in words_of(page)
    assert f'href="{SpotCheck.objects.get().get_absolute_url()}">20%' in page.text
    assert card().as_json()["reviewers"][0]["spot_check"]["false_positive_rate"] == 0.2


def test_an_export_says_what_it_covers(viewer_client):
    reviewed("bot", [1], "a", make_repo("demo", is_sample=True))
    make_repo("vault", is_restricted=True)

    answer = viewer_client.get("/scorecard?format=markdown&before=2026-04-01&category=bug")

    view = answer.text.split("\n")[2]
    assert view.startswith("demo · to 2026-03-31 · bug · as of ")
    assert view.endswith("This includes generated sample data.")
