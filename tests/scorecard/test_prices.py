"""Prices, who may set and see them, and the cost of an accepted finding."""

import json
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from reviews.domain.dates import UNDATED
from reviews.models import AuditEntry, Price
from reviews.scorecard.costs import MONTH
from tests.factories import WHEN, make_repo, make_run
from tests.pull_requests.rows import make_post, printed, words_of
from tests.scorecard.rows import card, pulls, reviewed, told

pytestmark = pytest.mark.django_db
TERMS = {"amount": "777", "currency": "EUR", "per": "month"}


def price(amount, per, *more):
    return printed("price", "set", "bot", amount, "--per", per, *more)


def test_a_monthly_price_is_spread_over_the_months_with_findings():
    reviewed("bot", [1], "aa+m")
    reviewed("bot", [2], "aii.", at=WHEN + 3 * MONTH)
    reviewed("bot", [3], "aaaa", at=UNDATED)
    price("100", "month")

    [cost] = card().costs

    assert (cost.spent, cost.accepted, cost.undecided) == (300, 4, 2)
    assert "bot cost 75.00 USD for each accepted finding" in told(card())
    assert "falls to 56.25 USD" in told(card())


def test_a_period_pays_for_its_own_days_and_a_new_reviewer_for_a_month():
    reviewed("bot", [1], "a", at=timezone.now() - timedelta(days=1))
    price("100", "month")
    assert card().costs[0].units == card(period="1y").costs[0].units == 1

    reviewed("bot", [2], "a", at=timezone.now() - timedelta(days=400))

    assert card(period="7d").costs[0].units == pytest.approx(7 / 30.4375, abs=0.001)
    assert card(period="1y").costs[0].units == pytest.approx(12, abs=0.01)


def test_a_price_for_each_request_also_pays_for_reviews_that_found_nothing():
    reviewed("bot", pulls(2), "a")
    reviewed("bot", [3], "a", suppressed=True)
    make_run(tool="bot", pull_request=2)
    make_run(tool="bot", pull_request=4)
    make_post("No problems", 5, kind="review", author="bot")
    make_run(tool="bot", pull_request=6, at=WHEN - MONTH)
    make_run(make_repo("other"), tool="bot", pull_request=7)
    price("2", "pull-request", "--repo", "shop")

    [cost] = card(after="2026-03-01").costs

    assert (cost.units, cost.per_accepted) == (5, 5)


def test_narrowing_the_view_does_not_make_a_reviewer_look_dearer():
    reviewed("bot", [1], "a", category="security")
    reviewed("bot", [1], "aaa", make_repo("other"))
    price("100", "month")
    assert card(repo="shop", category="security").costs[0].per_accepted == 25

    price("10", "month", "--repo", "shop")

    assert [cost.per_accepted for cost in card(repo="shop").costs] == [10]


def test_nothing_accepted_or_nothing_dated_gives_no_cost_for_each():
    reviewed("bot", [1], "a", at=UNDATED)
    price("100", "month")
    assert "bot has no dated findings" in told(card())

    reviewed("bot", [2], "i.")

    assert card().costs[0].per_accepted is None
    assert "cost 100.00 USD in all repositories, and has no accepted finding" in printed(
        "scorecard"
    )


@pytest.mark.parametrize(
    "arguments, said",
    [
        (["bot", "-1"], "amount: Ensure this value is greater"),
        (["bot", "NaN"], "amount: Enter a number"),
        (["bot", "1e30"], "amount: Ensure that there are no more than"),
        (["bot", "5", "--currency", "5 $"], "currency: Give a currency"),
        (["nobody", "5"], "No AI reviewer named “nobody”"),
        (["bot", "5", "--repo", "nowhere"], "no repository named 'nowhere'"),
    ],
)
def test_a_bad_price_is_refused_and_the_old_one_stays(arguments, said):
    reviewed("bot", [1], "a")
    price("0.25", "pull-request")

    with pytest.raises(CommandError, match=said):
        printed("price", "set", "--per", "month", *arguments)

    assert [one["amount"] for one in json.loads(printed("price", "list", "--json"))] == [0.25]


def test_the_form_sets_changes_and_removes_a_price(maintainer_client, viewer_client):
    reviewed("bot", [1], "a")
    address = "/scorecard/price?reviewer=bot"
    assert viewer_client.post(address, TERMS).status_code == 403

    maintainer_client.post(address, TERMS | {"amount": "1500"})
    loaded = maintainer_client.get(address).context["form"]["loaded"].value()
    maintainer_client.post(address, TERMS)
    late = maintainer_client.post(address, TERMS | {"amount": "9", "loaded": loaded})

    assert "Someone changed this to “777”" in words_of(late)
    assert "777.00 EUR for each accepted finding" in words_of(viewer_client.get("/scorecard"))
    maintainer_client.post(address, {"remove": ""})
    assert not Price.objects.exists()
    assert [e.action for e in AuditEntry.objects.all()] == ["price.remove", *["price.set"] * 2]


def test_the_price_for_all_repositories_is_only_for_those_who_have_them_all(maintainer_client):
    reviewed("bot", [1], "a")
    vault = make_repo("vault", is_restricted=True)
    reviewed("bot", [1], "a", vault)
    price("555", "month")
    price("444", "month", "--repo", "vault")

    def sent(query):
        return maintainer_client.post(f"/scorecard/price?reviewer=bot{query}", TERMS).status_code

    assert [sent(""), sent("&repo=vault"), sent("&repo=shop")] == [403, 404, 302]
    words = words_of(maintainer_client.get("/scorecard"))
    assert "777" in words and "555" not in words and "444" not in words
