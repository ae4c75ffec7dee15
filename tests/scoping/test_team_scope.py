"""A team in the selector narrows rates, lists and search to its repositories."""

from datetime import timedelta

import pytest
from django.utils import timezone

from ocr_web.teams.models import Team
from reviews.models import Repository
from reviews.queries.metrics import DIMENSIONS
from tests.factories import make_commit, make_finding, make_repo
from tests.scoping.scenes import bearer, person

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def payments():
    """Its first repository has few of the findings, and its second has most."""
    team, now = Team.objects.create(name="Pay & Bill"), timezone.now()
    for name, count in ("cards", 3), ("ledger", 30), ("shop", 8):
        repo = make_repo(name)
        make_commit(repo=repo, at=now)
        for n in range(count):
            verdict = {"outcome": ("accepted", "ignored")[n % 3 == 0], "basis": "code"}
            about = {"reviewer": f"bot-{n % 2}", "model": f"m{n % 3}", "pull_request": n % 4 + 1}
            make_finding(f"Leak in {name}", repo, now - timedelta(days=4 * n), **verdict, **about)
    team.repos.set(Repository.objects.exclude(name="shop"))
    return team


@pytest.mark.parametrize("names", [["cards"], ["cards", "ledger"]])
def test_a_teams_rates_are_those_of_a_server_with_only_its_repositories(api, payments, names):
    payments.repos.set(Repository.objects.filter(name__in=names))
    asked = [("metrics", {"by": by}) for by in DIMENSIONS] + [("findings", {}), ("commits", {})]
    asked += [
        ("metrics", {"by": "pull_request", "limit": 50}),
        ("findings", {"outcome": "ignored"}),
    ]
    asked += [(route, given | {"period": "90d"}) for route, given in asked]

    def answers(**scope):
        return [api.get(f"/api/v1/{route}", given | scope).json() for route, given in asked]

    narrowed = answers(team=payments.name)
    assert narrowed != answers()
    Repository.objects.exclude(name__in=names).delete()
    assert narrowed == answers()


def test_the_selector_offers_the_team_and_links_carry_it(viewer_client):
    assert '<option value="team:Pay &amp; Bill">' in viewer_client.get("/").text
    page = viewer_client.get("/search", {"repo": "team:Pay & Bill", "q": "leak"}, follow=True)
    assert page.context["answer"].found.count == 33
    assert 'value="team:Pay &amp; Bill" selected' in page.text

    whole = viewer_client.get("/", {"team": "Pay & Bill"}).context["whole"]
    listed = viewer_client.get(whole.acceptance.count_url).context["page"]
    assert listed.paginator.count == whole.tally.acceptance.count == 22


def test_a_team_is_a_scope_only_for_those_who_read_all_of_it(payments):
    Repository.objects.filter(name="ledger").update(is_restricted=True)
    outsider, member = person("ann"), person("bo", "viewer", payments)
    assert "Bill" not in outsider.get("/").text
    assert outsider.get("/findings", {"team": payments.name}).status_code == 404
    assert member.get("/findings", {"team": payments.name}).context["page"].paginator.count == 33


def test_an_unknown_team_is_an_error_and_not_all_repositories(viewer_client):
    page = viewer_client.get("/rates?team=nobody")
    assert (page.status_code, "no team named “nobody”" in page.text) == (404, True)
    assert bearer("t").get("/api/v1/search?q=leak&team=nobody").status_code == 404


def test_the_team_stays_chosen_across_pages_and_narrows_the_guides(viewer_client):
    sources = viewer_client.get("/sources", {"team": "Pay & Bill"}).text
    assert 'href="/findings?team=Pay+%26+Bill"' in sources
    guides = viewer_client.get("/guide", {"team": "Pay & Bill"}).text
    assert "/guide?repo=cards" in guides.replace("team=Pay+%26+Bill&amp;", "")
    assert "repo=shop" not in guides


@pytest.mark.parametrize("path", ["/audit", "/sources", "/policy"])
def test_a_page_that_no_team_narrows_does_not_show_one_as_chosen(admin_client, path):
    page = admin_client.get(path, {"team": "Pay & Bill"}).text
    assert '<option value="team:Pay &amp; Bill">' in page
