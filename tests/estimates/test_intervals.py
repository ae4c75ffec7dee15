"""Intervals that allow for requests, and differences between two rates."""

import pytest

from benchmarks.intervals import WORLDS, try_rates
from reviews.domain.estimates.differences import difference
from reviews.domain.estimates.intervals import student
from reviews.domain.outcomes.rates import Rate


def requests(*pairs):
    return dict(enumerate(pairs))


@pytest.mark.parametrize("world", [WORLDS[0], WORLDS[2]], ids=lambda world: world.name)
def test_intervals_cover_and_equal_reviewers_are_seldom_called_different(world):
    tried = try_rates(world, trials=400)
    assert tried.independent_covers < 0.85
    assert tried.clustered_covers >= 0.92
    assert tried.equals_called_different <= 0.07 < tried.gap_found


@pytest.mark.parametrize(("freedom", "tabled"), [(2, 4.303), (5, 2.571), (30, 2.042), (1e6, 1.96)])
def test_students_t_is_near_the_tables(freedom, tabled):
    assert student(freedom) == pytest.approx(tabled, rel=0.05 if freedom < 5 else 0.005)


def test_one_finding_on_each_request_gives_the_usual_interval():
    rate = Rate.over([(1, 1)] * 42 + [(0, 1)] * 21)
    assert rate.clustered_interval == pytest.approx(rate.interval)
    assert (rate.count, rate.total, rate.requests) == (42, 63, 63)


@pytest.mark.parametrize("pairs", [[(450, 500)], [(230, 261), (229, 261)], [(99, 99), (99, 99)]])
def test_many_findings_on_one_or_two_requests_prove_little(pairs):
    rate = Rate.over(pairs)
    assert rate.interval[0] > 0.8
    assert rate.clustered_interval[0] < 0.5
    assert rate.is_small


def test_a_rate_with_no_findings_has_no_interval():
    rate = Rate.over([(0, 0)])
    assert (rate.value, rate.clustered_interval, rate.requests) == (None, None, None)
    assert difference(requests((0, 0)), requests((1, 2))) is None


def test_two_requests_never_show_a_difference():
    found = difference(requests((130, 130), (130, 130)), requests((0, 130), (0, 130)))
    assert not found.is_clear
    assert found.more_requests == 4


def test_a_smaller_gap_needs_more_requests():
    base = requests(*[(5, 10), (7, 10)] * 2)
    wide, narrow = (difference(base, requests(*[(n, 10), (n + 2, 10)] * 2)) for n in (2, 4))
    assert 0 < wide.more_requests < narrow.more_requests


def test_enough_requests_with_no_gap_ask_for_no_more():
    same = requests(*[(5, 10), (7, 10)] * 100)
    found = difference(same, same)
    assert (found.is_clear, found.more_requests) == (False, 0)
    assert -0.1 < found.low < 0 < found.high < 0.1


def test_making_more_comparisons_widens_each():
    one, other = requests(*[(6, 10), (8, 10)] * 9), requests(*[(6, 10), (5, 10)] * 9)
    assert difference(one, other).is_clear
    assert not difference(one, other, comparisons=100).is_clear


@pytest.mark.parametrize(("each", "count"), [(3, 6), (4, 12)])
def test_a_large_gap_that_is_not_yet_clear_asks_for_more(each, count):
    found = difference(requests(*[(5, 5)] * count), requests(*[(each, 5)] * count))
    assert found.low < 0 < 0.3 < found.high
    assert found.more_requests > 0
