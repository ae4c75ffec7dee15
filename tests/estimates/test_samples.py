"""Rates that are estimated from a spot check's answers."""

import pytest

from benchmarks.intervals import SPOT_CHECK_WORLDS, try_spot_checks
from reviews.domain.estimates.clusters import Clusters
from reviews.domain.estimates.intervals import wilson
from reviews.domain.estimates.samples import ALL_TOGETHER, BY_VERDICT, Population, Said, estimate

TRIED = "8 requests", "A poor reader", "97% accepted", "Half of the wrong ones are skipped"


def apart(**outcomes):
    """Each finding is on a request of its own."""
    return Population(outcomes, Clusters.of([(0, 1), (1, 1)]))


def said(outcome, yes=0, no=0, skipped=0):
    answers = [True] * yes + [False] * no + [None] * skipped
    return [Said(outcome, object(), answer) for answer in answers]


@pytest.mark.parametrize("name", TRIED)
def test_intervals_cover_the_true_rates_and_the_gain_is_foretold(name):
    [world] = (world for world in SPOT_CHECK_WORLDS if world.name == name)
    rates = list(try_spot_checks(world, trials=300))
    assert rates
    for rate in rates:
        assert min(rate.covers, rate.covers_with_more) >= 0.92
        assert rate.margin_with_more < rate.margin < 0.3
        assert rate.margin_foretold == pytest.approx(rate.margin_with_more, abs=0.015)


def test_one_stratum_of_very_many_independent_findings_gives_wilsons_interval():
    found = estimate(apart(open=10**8), said("open", 3, 27), ALL_TOGETHER)
    assert (found.value, found.low, found.high) == pytest.approx((0.1, *wilson(3, 30)), abs=1e-4)


def test_strata_are_weighted_by_the_population_and_not_by_the_sample():
    sample = said("accepted", 9, 1) + said("ignored", 2, 8) + said("open", 5, 5)
    found = estimate(apart(accepted=700, ignored=150, wont_fix=50, open=100), sample, BY_VERDICT)
    assert found.value == pytest.approx(0.7 * 0.9 + 0.2 * 0.2 + 0.1 * 0.5)


def test_readers_that_made_no_error_narrow_the_interval_but_are_not_taken_as_certain():
    population = apart(accepted=10**6, ignored=10**6)
    sample = said("accepted", yes=15) + said("ignored", no=15)
    margins = [estimate(population, sample, strata).margin for strata in (BY_VERDICT, ALL_TOGETHER)]
    assert 0.09 < margins[0] < 0.11 < 0.16 < margins[1]


def test_a_stratum_that_the_sample_missed_could_hold_anything():
    found = estimate(apart(accepted=800, open=200), said("accepted", yes=300), BY_VERDICT)
    assert found.low < 0.8


def test_skipped_findings_widen_the_interval_and_leave_the_value():
    few, many = (estimate(apart(open=999), said("open", 9, 9, n), BY_VERDICT) for n in (0, 12))
    assert few.value == many.value
    assert many.low < 9 / 30 - 0.1 < few.low
    assert estimate(apart(open=999), said("open", skipped=30), BY_VERDICT) is None


def test_a_rate_that_was_seen_at_all_has_a_low_end_above_zero():
    few_requests = Population({"open": 60}, Clusters.of([(0, 30)] * 2))
    assert estimate(few_requests, said("open", 2, 28), ALL_TOGETHER).low > 0


def test_checking_every_finding_of_one_request_still_says_little_about_the_reviewer():
    sample = [Said("open", 7, number < 15) for number in range(30)]
    found = estimate(Population({"open": 30}, Clusters.of([(0, 30)])), sample, BY_VERDICT)
    assert found.margin > 0.35
