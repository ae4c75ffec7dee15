import pytest

from benchmarks.effects import CLAIMS, World, results
from reviews.effects.weighing import Frequency, Result, weigh


@pytest.mark.parametrize(
    ("before", "after", "result"),
    [
        ([2, 0] * 20, [0] * 30, Result.STOPPED),
        ([2, 0] * 20, [0] * 10, Result.FEWER),
        ([4, 2] * 20, [1, 0] * 20, Result.FEWER),
        ([2, 0] * 30, [2, 0] * 30, Result.NO_CHANGE),
        ([1, 0] * 20, [3, 2] * 20, Result.MORE),
        ([2, 0] * 20, [0] * 3, Result.TOO_EARLY),
        ([2, 0] * 20, [], Result.NOT_RUNNING),
        ([90] + [0] * 39, [0] * 400, Result.TOO_RARE),
        ([5] * 5, [0] * 400, Result.TOO_RARE),
        ([1, 0] * 3, [1, 0] * 50, Result.NOT_STOPPED),
        ([], [1] * 9, Result.NOT_STOPPED),
    ],
)
def test_each_result(before, after, result):
    assert weigh(Frequency.of(before), Frequency.of(after)).result == result


def claimed(world, left):
    said = results(world, left, trials=100)
    return sum(said[result] for result in CLAIMS)


def test_an_effect_is_seldom_claimed_where_there_is_none_and_is_found_where_there_is():
    assert claimed(World("clumps", rate=5, clumping=0.2), left=1) <= 5
    assert claimed(World("quieter", rate=5, activity=0.3), left=1) <= 5
    assert claimed(World("works", rate=5), left=0.1) >= 80
